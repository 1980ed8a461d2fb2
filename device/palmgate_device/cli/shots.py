"""The frames that a command works on: the files that it was given, or the camera's."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from palmgate.decision import Decision
from palmgate.enrolment import MAX_IMAGES
from palmgate.errors import CameraError, InputError
from palmgate.explain import explain, save_explanation
from palmgate.gate import Gate
from palmgate.images import Source, read_frame
from palmgate.pipeline import Probe
from palmgate.values import Hint
from palmgate_device.camera.supervisor import Camera, CameraState
from palmgate_device.cli.common import Site, warn
from palmgate_device.control.client import Control, NotRunningError

CAMERA_SHOTS = 3
CAMERA_SECONDS = 15.0
FRAME_WAIT_SECONDS = 0.1
BETWEEN_SHOTS_SECONDS = 0.4
"""Lets a live hand move a little, so that the shots differ."""


@dataclass(frozen=True, eq=False)
class Shot:
    source: Source
    seen: Probe | Hint


def take_shots(site: Site, gate: Gate, images: list[Path] | None) -> list[Shot]:
    """Every file; or a few usable frames from the camera; or its last frame if none was."""
    if images:
        if len(images) > MAX_IMAGES:
            raise InputError(f"give at most {MAX_IMAGES} images at a time, not {len(images)}")
        return [Shot(image, gate.look(image)) for image in images]
    with suppress(NotRunningError):
        Control(site.data_dir).status()
        raise CameraError(
            "the running terminal has the camera; give images, or use `palmgate enroll-at-door`"
        )
    usable: list[Shot] = []
    last: Shot | None = None
    with Camera(gate.config, live_only=False) as camera:
        for shot in _watch(gate, camera):
            if isinstance(shot.seen, Probe):
                usable.append(shot)
                if len(usable) == CAMERA_SHOTS:
                    break
            elif last is None or last.seen != shot.seen:
                warn(shot.seen.advice)
            last = shot
    if last is None:
        raise CameraError("the camera gave no frames")
    return usable or [last]


def _watch(gate: Gate, camera: Camera) -> Iterator[Shot]:
    deadline = time.monotonic() + CAMERA_SECONDS
    while time.monotonic() < deadline and camera.status.state is not CameraState.ENDED:
        if camera.status.state is CameraState.FAULT:
            raise CameraError(camera.status.problem)
        if frame := camera.read(FRAME_WAIT_SECONDS):
            yield (shot := Shot(frame.image, gate.look(frame.image)))
            if camera.status.live and isinstance(shot.seen, Probe):
                time.sleep(BETWEEN_SHOTS_SECONDS)


def write_explanation(
    path: Path, gate: Gate, name: str, shots: list[Shot], decision: Decision
) -> None:
    """Draw the shot that decided."""

    def score(shot: Shot) -> float:
        found = gate.verify(name, shot.seen).score
        return float("-inf") if found is None else found

    shot = max(shots, key=score)
    save_explanation(explain(gate, name, read_frame(shot.source), shot.seen, decision), path)
