"""The camera process: opens one source, answers requests, and ends at the first fault."""

import ctypes
import os
import signal
import socket
import sys
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from palmgate.errors import CameraError, PalmgateError
from palmgate_device.camera.messages import Failed, Line, Loading, Opened, Request

if TYPE_CHECKING:
    from palmgate.contracts import Capture
    from palmgate.values import Image

PR_SET_PDEATHSIG = 1
RETRY_REPEATED_S = 0.03
ROW_STEP = 8
"""A sensor's noise is in every row, so a few of them tell one frame from the next."""
BLANK_LEVELS = 8
"""A frame whose pixels span no more grey levels than this shows nothing."""


class LiveFrames:
    """Frames of a live source, none of which is the one before over again."""

    def __init__(self, capture: "Capture", frozen_s: float) -> None:
        self._capture = capture
        self._frozen_s = frozen_s
        self._checksum: int | None = None

    def read(self) -> "Image":
        deadline = time.monotonic() + self._frozen_s
        while True:
            frame = self._capture.read()
            if frame is None:
                raise CameraError("the camera has stopped sending frames; check its cable")
            before, self._checksum = self._checksum, zlib.crc32(frame[::ROW_STEP].tobytes())
            # In an unlit corridor a healthy camera clips its noise away, to the same black.
            if self._checksum != before or int(frame.max()) - int(frame.min()) <= BLANK_LEVELS:
                return frame
            if time.monotonic() > deadline:
                raise CameraError("the camera repeats one frame; check its cable")
            time.sleep(RETRY_REPEATED_S)


def serve(line: Line) -> None:
    with _reporting_imports(line):
        from palmgate.contracts import KeepsTime

        source, live_only, frozen_s = line.receive()
        capture: Capture = source()
        # A source that can fall back to a recording offers a way to open it that doesn't.
        (getattr(capture, "open_live", capture.open) if live_only else capture.open)()
    if live_only and not capture.live:
        raise CameraError("the source plays recorded images, which never open a real door")
    read = LiveFrames(capture, frozen_s).read if capture.live else capture.read
    line.send(Opened(capture.live))
    while True:
        request = line.receive()
        frame = read()
        seconds = capture.seconds if isinstance(capture, KeepsTime) else None
        line.send((frame, seconds) if request is Request.FRAME else None)


@contextmanager
def _reporting_imports(line: Line) -> Iterator[None]:
    reporter: int | None = threading.get_ident()

    def report(event: str, _: object) -> None:
        if event == "import" and threading.get_ident() == reporter:
            line.send(Loading())

    sys.addaudithook(report)
    try:
        yield
    finally:
        reporter = None


def main() -> None:
    # Ctrl-C reaches the whole process group, and the supervisor decides when this one ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        # A process stuck in a driver would never notice that the socket has closed.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    line = Line(socket.socket(fileno=int(sys.argv[1])))
    try:
        line.send(Loading())  # This fails if the parent died before the request above was made.
        serve(line)
    except Exception as error:
        known = isinstance(error, PalmgateError)
        with suppress(OSError):
            line.send(Failed(str(error) if known else f"the camera failed: {error!r}"))
    # The kernel lets go of the camera. A library's own clean-up at exit may wait for ever.
    os._exit(1)


if __name__ == "__main__":
    main()
