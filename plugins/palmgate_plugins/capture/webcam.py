"""A USB or laptop camera, through OpenCV."""

import sys
import time
from typing import Annotated

import cv2
from pydantic import Field

from palmgate.errors import CameraError
from palmgate.plugin import Kind, Options, Plugin, hookimpl
from palmgate.values import Image

BUFFERS = 4
"""The most frames that a driver holds back."""
PAUSE_S = 0.1
"""After a longer pause between reads, the frames that the driver holds are stale."""


class WebcamOptions(Options):
    # OpenCV would also open a file or a stream, which must never pass for a live camera.
    device: (
        Annotated[int, Field(ge=0, le=255)]
        | Annotated[str, Field(pattern=r"^/dev/(video\d+|v4l/by-(id|path)/[^/]+)$")]
    ) = 0
    """The camera's number, or its path under /dev/v4l/by-id, which survives replugging."""
    width: int = Field(default=1280, ge=320, le=2560)
    """The width to ask for, in pixels. The camera gives the nearest size that it has."""
    height: int = Field(default=720, ge=240, le=2560)
    """The height to ask for, in pixels."""


class Webcam:
    live = True

    def __init__(self, options: WebcamOptions) -> None:
        self._options = options
        self._video: cv2.VideoCapture | None = None
        self._last_read = 0.0

    def open(self) -> None:
        self.close()
        backend = cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY
        video = cv2.VideoCapture(self._options.device, backend)
        if not video.isOpened():
            raise CameraError(
                f"webcam {self._options.device} can't be opened; plug it in, close other programs "
                "that use it, and check capture.device and that you may use cameras"
            )
        # Uncompressed, USB 2 carries only ten frames of this size a second.
        video.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        video.set(cv2.CAP_PROP_FRAME_WIDTH, self._options.width)
        video.set(cv2.CAP_PROP_FRAME_HEIGHT, self._options.height)
        video.set(cv2.CAP_PROP_BUFFERSIZE, BUFFERS)
        self._video, self._last_read = video, 0.0

    def read(self) -> Image:
        if self._video is None:
            raise CameraError("the webcam is not open")
        stale = BUFFERS if time.monotonic() - self._last_read > PAUSE_S else 0
        # Grabbing alone decodes nothing, so skipping is cheap.
        grabbed = all(self._video.grab() for _ in range(stale + 1))
        found, frame = self._video.retrieve() if grabbed else (False, None)
        if not found or frame is None:
            raise CameraError(f"webcam {self._options.device} has stopped; check its cable")
        self._last_read = time.monotonic()
        return frame

    def close(self) -> None:
        if self._video is not None:
            self._video.release()
            self._video = None


@hookimpl
def palmgate_plugin() -> Plugin:
    return Plugin(Kind.CAPTURE, "webcam", "A USB or laptop camera", Webcam, WebcamOptions)
