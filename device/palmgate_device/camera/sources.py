"""The two ways in which a camera process gets its source. They are pickled by name."""

from palmgate.config import Config
from palmgate.contracts import Capture
from palmgate.plugin import Kind


def configured(config: Config) -> Capture:
    capture: Capture = config.choice(Kind.CAPTURE).create()
    return capture


def given(capture: Capture) -> Capture:
    return capture
