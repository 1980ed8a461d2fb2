"""Turned rectangles. Points are complex numbers, x + iy, so multiplying turns and scales them."""

from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from palmgate.values import Floats, Image

Points: TypeAlias = NDArray[Any]
"""Complex positions in an image: x to the right, y down."""


def as_points(pairs: Floats) -> Points:
    """Rows of x, y as points."""
    points: Points = pairs[..., 0] + 1j * pairs[..., 1].astype(float)
    return points


def as_pairs(points: Points) -> Floats:
    """Points as rows of x, y."""
    return np.stack([points.real, points.imag], axis=-1).astype(np.float32)


@dataclass(frozen=True)
class Box:
    """A rectangle at any angle."""

    centre: complex
    across: complex
    """Its top edge, from left to right."""
    aspect: float = 1.0
    """Its height over its width."""

    @property
    def width(self) -> float:
        """The length of its top edge."""
        return abs(self.across)

    @property
    def corners(self) -> Floats:
        """Rows of x, y, clockwise from its top left."""
        x, y = np.array([-1, 1, 1, -1]), np.array([-1, -1, 1, 1])
        return as_pairs(self.place((x + 1j * self.aspect * y) / 2))

    def place(self, points: Any) -> Any:
        """Where points lie that are given in box widths from its centre."""
        return self.centre + points * self.across

    def local(self, points: Any) -> Any:
        """The inverse of `place`."""
        return (points - self.centre) / self.across

    def part(self, centre: complex, across: complex) -> Self:
        """Another box, given in this one's terms."""
        return type(self)(self.place(centre), self.across * across, self.aspect)

    def scaled(self, factor: float) -> Self:
        """The same box in an image that is this many times as large."""
        half_pixel = 0.5 + 0.5j
        centre = (self.centre + half_pixel) * factor - half_pixel
        return type(self)(centre, self.across * factor, self.aspect)

    def distance(self, other: Self) -> float:
        """How far the other's corners are from these, as a root mean square in box widths."""
        turn = abs(other.across / self.across - 1) * np.hypot(1, self.aspect) / 2
        return float(np.hypot(abs(self.local(other.centre)), turn))

    def towards(self, other: Self, share: float) -> Self:
        """The box that lies this share of the way to the other."""
        return self.part(share * self.local(other.centre), (other.across / self.across) ** share)

    def covered(self, shape: tuple[int, ...], width: int = 16) -> NDArray[np.bool_]:
        """Which pixels of `sample` an image of this shape covers."""
        height = round(width * self.aspect)
        if inside(as_points(self.corners), shape).all():
            return np.ones((height, width), bool)
        x, y = np.arange(width) - (width - 1) / 2, np.arange(height) - (height - 1) / 2
        return inside(self.place((x + 1j * y[:, None]) / width), shape)

    def sample(self, image: Image, width: int, border: int = cv2.BORDER_CONSTANT) -> Image:
        """What is in the box, upright and this many pixels wide."""
        height = round(width * self.aspect)
        step = self.across / width
        origin = self.centre - step * complex(width - 1, height - 1) / 2
        matrix = np.array(
            [[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, matrix, (width, height), flags=flags, borderMode=border)


def inside(points: Points, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Which of the points lie in an image of this shape."""
    rows, columns = shape[:2]
    x, y = points.real, points.imag
    return np.asarray((x >= 0) & (x <= columns - 1) & (y >= 0) & (y <= rows - 1))
