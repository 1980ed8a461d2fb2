"""Errors. Each says what is wrong, where, and what to do; none ever grants entry."""


class PalmgateError(Exception):
    """Something that the user can mend, told in one line."""


class ConfigError(PalmgateError):
    """The config file, or a plugin that it names, can't be used."""


class InputError(PalmgateError):
    """An image, data set, name or other input can't be used."""


class CameraError(PalmgateError):
    """The camera is missing, busy or has stopped."""


class StoreError(PalmgateError):
    """The database or its key can't be read or written."""


class UnknownPersonError(PalmgateError):
    """Nobody has that name."""


class EnrolmentError(PalmgateError):
    """The samples were refused, and nothing was stored."""


class NotCalibratedError(PalmgateError):
    """The set-up has no calibration, so its scores can't decide anything."""


class NoUsableHandError(EnrolmentError):
    """None of the images to enrol showed a usable hand."""
