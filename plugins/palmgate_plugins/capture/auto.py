"""The Pi camera where there is one; elsewhere recorded images, saying so."""

import logging

from palmgate.contracts import Capture
from palmgate.errors import CameraError
from palmgate.plugin import Kind, Plugin, hookimpl
from palmgate.values import Image
from palmgate_plugins.capture.files import FileCamera, FilesOptions
from palmgate_plugins.capture.picamera2 import PiCamera, PiCameraOptions

log = logging.getLogger(__name__)


class AutoOptions(FilesOptions, PiCameraOptions):
    pass


class AutoCamera:
    def __init__(self, options: AutoOptions) -> None:
        self._options = options
        self._pi = PiCamera(options)
        self._source: Capture = self._pi

    @property
    def live(self) -> bool:
        return self._source.live

    def open(self) -> None:
        try:
            self.open_live()
        except CameraError as error:
            if not self._options.path:
                raise CameraError(
                    f'{error}. For a USB or laptop camera set capture.plugin = "webcam"; '
                    "for recorded images set capture.path"
                ) from error
            self._source = FileCamera(self._options)
            self._source.open()
            log.warning("Playing the recorded images in capture.path, because %s", error)

    def open_live(self) -> None:
        """Open the Pi camera or fail, as a real door must."""
        self.close()
        self._source = self._pi
        self._source.open()

    def read(self) -> Image | None:
        return self._source.read()

    def measure_focus_cm(self) -> float | None:
        return self._pi.measure_focus_cm() if self.live else None

    def close(self) -> None:
        self._source.close()


@hookimpl
def palmgate_plugin() -> Plugin:
    summary = "The Pi camera, or else recorded images"
    return Plugin(Kind.CAPTURE, "auto", summary, AutoCamera, AutoOptions)
