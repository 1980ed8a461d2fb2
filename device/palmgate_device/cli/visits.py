"""The visits that a command works on: the files that it was given, or one at the camera."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from palmgate.config import Config
from palmgate.contracts import Finding
from palmgate.enrolment import MAX_IMAGES
from palmgate.errors import CameraError, InputError
from palmgate.recording import Recording
from palmgate.values import Frame, Hint
from palmgate.visit import Tell
from palmgate_device.camera.supervisor import Camera, CameraState
from palmgate_device.cli.common import Site, warn
from palmgate_device.control.client import Control, NotRunningError
from palmgate_device.door.view import Prompt

CAMERA_SECONDS = 15.0
FRAME_WAIT_SECONDS = 0.1


@contextmanager
def visits(
    site: Site, config: Config, paths: list[Path] | None
) -> Iterator[tuple[Sequence[Path | Recording], Tell | None]]:
    """The visits and, for the camera's, a way to advise the person in front of it."""
    if paths:
        if len(paths) > MAX_IMAGES:
            raise InputError(f"give at most {MAX_IMAGES} images at a time, not {len(paths)}")
        yield paths, None
        return
    with suppress(NotRunningError):
        Control(site.data_dir).status()
        raise CameraError(
            "the running terminal has the camera; give images, or use `palmgate enroll-at-door`"
        )
    said: Hint | Finding | None = None

    def tell(advice: Hint | Finding | None) -> None:
        nonlocal said
        if advice and advice is not said:
            warn(advice.advice if isinstance(advice, Hint) else Prompt(advice.value).words)
            said = advice

    with Camera(config, live_only=False) as camera:
        yield [Recording(_frames(camera))], tell


def _frames(camera: Camera) -> Iterator[Frame]:
    deadline, any_frame = time.monotonic() + CAMERA_SECONDS, False
    while time.monotonic() < deadline and camera.status.state is not CameraState.ENDED:
        if camera.status.state is CameraState.FAULT:
            raise CameraError(camera.status.problem)
        if frame := camera.read(FRAME_WAIT_SECONDS):
            any_frame = True
            yield frame
    if not any_frame:
        raise CameraError("the camera gave no frames")
