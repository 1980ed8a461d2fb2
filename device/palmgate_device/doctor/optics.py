"""Checks on the camera and its focus: the camera itself, or the running terminal's preview."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import TypeAlias

import cv2
import numpy as np

from palmgate.config import Config
from palmgate.pipeline import Pipeline, Probe
from palmgate.plugin import Kind
from palmgate.values import Hint, Image
from palmgate_device.camera.supervisor import CameraState
from palmgate_device.control.client import Control
from palmgate_device.doctor.finding import Finding, failed, ok, skipped, warning
from palmgate_device.door.setup import Frames
from palmgate_device.door.view import Part

Look: TypeAlias = Callable[[], Image | None]

POLL_S = 0.2
START_WITHIN_S = 45.0
FRAME_WITHIN_S = 3.0
FOCUS_TOLERANCE = 0.2
"""How far the measured distance may be from the config's, as a share of it."""


def own_camera(camera: Frames) -> tuple[Finding, Look]:
    """Check a camera that has been started."""

    def look() -> Image | None:
        return frame.image if (frame := camera.read(POLL_S)) else None

    _wait_while(lambda: camera.status.state is CameraState.STARTING)
    status = camera.status
    return _judged(status.state, status.problem, status.live, 0), look


def terminals_camera(control: Control) -> tuple[Finding, Look]:
    def look() -> Image | None:
        time.sleep(POLL_S)
        if (preview := control.preview()) is None:
            return None
        return cv2.imdecode(np.frombuffer(preview.jpeg, np.uint8), cv2.IMREAD_COLOR)

    _wait_while(lambda: control.status().camera == CameraState.STARTING)
    status = control.status()
    problem = status.faults.get(Part.CAMERA, "")
    return _judged(status.camera, problem, status.camera_live, status.camera_restarts), look


def sharpness(pipeline: Pipeline, look: Look, seconds: float) -> Finding:
    """Watch until a hand passes the checks that the door applies, or the time is up."""
    hints: list[Hint] = []
    deadline = time.monotonic() + seconds
    # However slowly frames come, one is judged.
    while time.monotonic() < deadline + (0 if hints else FRAME_WITHIN_S):
        if (frame := look()) is not None:
            if isinstance(seen := pipeline.look(frame), Probe):
                return ok("the hand is sharp enough to match")
            hints.append(seen)
    if Hint.BLURRED in hints:
        return failed(
            "the hand is blurred",
            "clean the lens, add light, and set capture.focus_cm to the hand's distance",
        )
    if not hints:
        return skipped("no frame came to be judged")
    if others := [hint for hint in hints if hint is not Hint.NO_HAND]:
        return warning("the hand couldn't be judged", others[-1].advice)
    return skipped("no hand is in view", "hold one up during `palmgate doctor --focus`")


def lens(config: Config) -> Finding:
    """Let a motorised lens focus on the hand. The camera must be free."""
    choice = config.choice(Kind.CAPTURE)
    with closing(choice.create()) as capture:
        distance_cm = None
        if hasattr(capture, "measure_focus_cm"):
            capture.open()
            distance_cm = capture.measure_focus_cm()
    if distance_cm is None:
        return skipped("this camera's focus can't be set from here")
    configured_cm = choice.options.model_dump()["focus_cm"]
    if abs(distance_cm - configured_cm) > FOCUS_TOLERANCE * configured_cm:
        return warning(
            f"the lens is set to {configured_cm:g} cm and the hand is at {distance_cm:.1f} cm",
            f"write focus_cm = {distance_cm:.1f} under [capture]",
        )
    return ok(f"the hand is at {distance_cm:.1f} cm, where the lens is set")


def _wait_while(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + START_WITHIN_S
    while condition() and time.monotonic() < deadline:
        time.sleep(POLL_S)


def _judged(state: str, problem: str, live: bool | None, restarts: int) -> Finding:
    if state in (CameraState.FAULT, CameraState.STARTING):
        return failed(problem or "the camera doesn't start; check its cable")
    if not live:
        return warning("recorded images stand in for a camera", "a real door needs a live one")
    if restarts:
        return warning(f"it works, but has been restarted ({restarts} times)", "check its cable")
    return ok("live frames arrive")
