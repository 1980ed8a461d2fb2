"""How a hand is held for one frame, and how that changes while it is filmed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Self

import numpy as np

from palmgate.drawn.anatomy import heading
from palmgate.values import Floats

CYCLE_SECONDS = (1.2, 1.9)
"""How long people take to close their fingers and open them again."""


@dataclass(frozen=True)
class Pose:
    """The fingers against the palm, and the hand against the camera."""

    spread: float = 0.8
    """From 0, fingers together, to 1, wide apart."""
    flexion: float = 0.0
    """From 0, fingers straight, to 1, clearly bent towards the camera."""
    roll: float = 0.0
    """Clockwise, in radians."""
    zoom: float = 1.0
    slant: float = 0.0
    """How far the hand is turned from facing the camera, in radians."""
    slant_axis: float = 0.0
    x_mm: float = 0.0
    y_mm: float = 0.0

    @classmethod
    def casual(cls, rng: np.random.Generator) -> Self:
        """An open hand, held up with ordinary care."""
        return cls(
            spread=rng.uniform(0.55, 1),
            flexion=rng.uniform(0, 0.3),
            roll=rng.uniform(-0.2, 0.2),
            zoom=rng.uniform(0.93, 1.03),
            slant=rng.uniform(0, 0.25),
            slant_axis=rng.uniform(0, np.pi),
            x_mm=rng.uniform(-18, 18),
            y_mm=rng.uniform(-4, 4),
        )

    def view(self) -> Floats:
        """The 2x2 map from the hand's plane to the picture's."""
        axis = heading(self.slant_axis)
        squeeze = np.eye(2) - (1 - np.cos(self.slant)) * np.outer(axis, axis)
        cos, sin = np.cos(self.roll), np.sin(self.roll)
        view: Floats = self.zoom * np.array([[cos, -sin], [sin, cos]]) @ squeeze
        return view


def opening_and_closing(rng: np.random.Generator, fps: float) -> Iterator[Pose]:
    """Endless poses of a drifting hand, whose fingers start at any point of their movement."""
    start = Pose.casual(rng)
    cycle, phase = rng.uniform(*CYCLE_SECONDS), rng.uniform(0, 2 * np.pi)
    closed, wide = rng.uniform(0, 0.12), rng.uniform(0.8, 1)
    rates, phases = rng.uniform(0.7, 2.2, 6), rng.uniform(0, 2 * np.pi, 6)
    for frame in count():
        seconds = frame / fps
        drift = np.sin(rates * seconds + phases).tolist()
        # The fingers linger at each end, and no two strokes take quite the same time.
        wave = np.cos(2 * np.pi * seconds / cycle + phase + 0.3 * drift[0])
        share = float(0.5 + 0.5 * np.tanh(1.3 * wave) / np.tanh(1.3))
        yield replace(
            start,
            spread=closed + share * (wide - closed),
            flexion=start.flexion + 0.15 * (1 - share) + 0.05 * (1 + drift[1]),
            roll=start.roll + 0.04 * drift[2],
            zoom=start.zoom * (1 + 0.015 * drift[3]),
            x_mm=start.x_mm + 5 * drift[4],
            y_mm=start.y_mm + 3 * drift[5],
        )
