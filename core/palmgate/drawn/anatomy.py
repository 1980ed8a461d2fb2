"""The bones and outline of a right hand, palm towards us, with its fingers spread wide.

Lengths are millimetres from the middle of the wrist: x towards the thumb, y towards the elbow.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from palmgate.values import Floats

# Thumb, index, middle, ring and little finger. A digit's root is the joint where it meets the palm.
ROOTS_MM = ((46, -41), (29, -87), (7, -92), (-14, -87), (-33, -77))
LENGTHS_MM = (62, 90, 99, 92, 74)
RADII_MM = (12.0, 10.0, 10.1, 9.5, 8.7)
SPREAD_DEGREES = (48, 16, 2, -12, -29)
TOGETHER_DEGREES = (20, -1, 1, 3, 3)
THUMB_JOINTS = (0.0, 0.5, 0.75, 1.0)
FINGER_JOINTS = (0.0, 0.45, 0.73, 1.0)
OUTLINE_MM = (
    *((-33, 60), (-30, 25), (-28, 4), (-33, -10), (-41, -30), (-44, -55), (-43, -76), (-40, -86)),
    *((-26, -93), (-4, -102), (19, -102), (37, -94), (40, -82), (41, -70), (47, -62), (56, -58)),
    *((55, -34), (46, -19), (35, -7), (29, 5), (30, 25), (33, 60)),
)


def heading(radians: float | Floats) -> Floats:
    """Unit vectors at these angles from straight up, positive towards the thumb."""
    return np.stack([np.sin(radians), -np.cos(radians)], axis=-1)


@dataclass(frozen=True, eq=False)
class Digit:
    """A finger or the thumb."""

    root: Floats
    length: float
    radius: float
    angle: float
    """Its heading when spread, in radians."""
    swing: float
    """How far it turns to lie against its neighbours, in radians."""
    joints: Floats
    """How far its root, two joints and tip lie from the root."""

    def at(self, along: float | Floats, across: float | Floats = 0.0) -> Floats:
        """The points so far along its axis and so far to the side of it."""
        axis, side = heading(self.angle), heading(self.angle + np.pi / 2)
        points: Floats = self.root + np.multiply.outer(along, axis)
        return points + np.multiply.outer(across, side)

    def half_width(self, along: Floats) -> Floats:
        """It tapers, swells a little at the middle joint and ends round."""
        swelling = 0.035 * np.exp(-(((along - self.joints[1]) / 7) ** 2))
        tip = np.clip((along - self.length) / self.radius + 1, 0, 1)
        width: Floats = self.radius * (1.03 - 0.27 * along / self.length + swelling)
        return np.asarray(width * np.sqrt(1 - tip**2))

    def outline(self) -> Floats:
        """The polygon around it."""
        along = self.length * np.sin(np.linspace(0, np.pi / 2, 48))
        half = self.half_width(along)
        return np.vstack([self.at(along, half), self.at(along, -half)[::-1]])


@dataclass(frozen=True, eq=False)
class Anatomy:
    """One person's proportions."""

    stretch: Floats
    """Width and length of the palm against the average."""
    digits: tuple[Digit, ...]

    @classmethod
    def grown(cls, rng: np.random.Generator) -> Self:
        """Vary the average hand."""
        stretch = rng.uniform(0.96, 1.04, 2)
        reach = rng.uniform(0.95, 1.02)
        digits = []
        for number, root in enumerate(ROOTS_MM):
            length = LENGTHS_MM[number] * reach * rng.uniform(0.98, 1.02)
            angle = np.radians(SPREAD_DEGREES[number] + rng.uniform(-1, 1))
            shares = FINGER_JOINTS if number else THUMB_JOINTS
            digits.append(
                Digit(
                    root=np.array(root) * stretch,
                    length=length,
                    radius=RADII_MM[number] * stretch[0] * rng.uniform(0.97, 1.02),
                    angle=angle,
                    swing=np.radians(TOGETHER_DEGREES[number]) - angle,
                    joints=length * np.array(shares),
                )
            )
        return cls(stretch, tuple(digits))

    def palm_outline(self) -> Floats:
        """The polygon around the palm and the wrist."""
        outline: Floats = np.array(OUTLINE_MM) * self.stretch
        return outline
