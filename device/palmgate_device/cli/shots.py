"""The frames that a command works on: the files that it was given, or the camera's."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import cv2

from palmgate.contracts import Capture
from palmgate.decision import Decision
from palmgate.enrolment import MAX_IMAGES
from palmgate.errors import CameraError, InputError
from palmgate.explain import explain
from palmgate.gate import Gate
from palmgate.images import Source, read_frame
from palmgate.pipeline import Probe
from palmgate.plugin import Kind
from palmgate.values import Hint
from palmgate_device.cli.common import Site, warn

CAMERA_SHOTS = 3
CAMERA_SECONDS = 15.0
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
    usable: list[Shot] = []
    last: Shot | None = None
    with closing(gate.config.choice(Kind.CAPTURE).create()) as camera:
        camera.open()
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


def _watch(gate: Gate, camera: Capture) -> Iterator[Shot]:
    deadline, next_shot = time.monotonic() + CAMERA_SECONDS, 0.0
    while time.monotonic() < deadline and (frame := camera.read()) is not None:
        if time.monotonic() >= next_shot:
            frame = read_frame(frame)
            yield (shot := Shot(frame, gate.look(frame)))
            if camera.live and isinstance(shot.seen, Probe):
                next_shot = time.monotonic() + BETWEEN_SHOTS_SECONDS


def write_explanation(
    path: Path, gate: Gate, name: str, shots: list[Shot], decision: Decision
) -> None:
    """Draw the shot that decided."""

    def score(shot: Shot) -> float:
        return gate.verify(name, shot.seen).score or float("-inf")

    if not cv2.haveImageWriter(f"picture{path.suffix}"):
        raise InputError(f"{path}: end the name in .png or .jpg")
    shot = max(shots, key=score)
    picture = explain(gate, name, read_frame(shot.source), shot.seen, decision)
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
