"""The valleys between the four fingers, on the outline of a hand.

The largest circle in a hand lies in its palm. A valley is where the outline comes nearest to that
circle's centre and leaves again, which needs no fingertips. Lengths are in radii of the circle.
"""

import cmath
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from palmgate.values import Floats, Image
from palmgate_plugins.roi.box import Box, Points, as_points, inside
from palmgate_plugins.roi.scene import Scene, enlarged
from palmgate_plugins.roi.silhouette import silhouettes

WORKING_PX = 256
LEAST_RADIUS_PX = 10
STEP = 0.02
"""The spacing of points along the outline."""
REACH = 22
"""Steps along the outline to either side of a valley."""
NEAR = 9
"""Steps within which a valley is the nearest point."""
LEAST_BEND_RAD = 0.7
SHARP_BEND_RAD = 1.0
NEAREST, FARTHEST = 0.8, 1.9
"""From the circle's centre to a valley."""
FLOOR = 0.06
"""The lowest part of a valley, whose middle is taken as its position."""
MOST_VALLEYS = 9
"""An outline with more is no hand's."""


def valley_lines(scene: Scene) -> Iterator[Box | None]:
    """For each silhouette, the box on the line between the outer valleys with the fingers up."""
    image, factor = scene.at_least(WORKING_PX)
    for mask in silhouettes(image):
        line = _valley_line(mask)
        yield line and Box(enlarged(line.centre, factor), line.across * factor)


def _valley_line(mask: Image) -> Box | None:
    centre, radius = _largest_circle(mask)
    if radius < LEAST_RADIUS_PX:
        return None
    valleys = []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) > radius:
            outline = _evenly((as_points(contour.reshape(-1, 2)) - centre) / radius)
            valleys += _valleys(outline)
    if len(valleys) > MOST_VALLEYS:
        return None
    fits = [_fit(*three) for three in combinations(valleys, 3)]
    for _, line in sorted((fit for fit in fits if fit), key=lambda fit: fit[0]):
        line = Box(centre, radius).part(line.centre, line.across)
        if _has_palm(mask, line):
            return line
    return None


def _largest_circle(mask: Image) -> tuple[complex, float]:
    # Closing keeps dark creases from splitting the palm.
    solid = cv2.morphologyEx(mask[::2, ::2], cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8))
    framed = cv2.copyMakeBorder(solid, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    _, radius, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(framed, cv2.DIST_L2, 5))
    return 2 * complex(x - 1, y - 1), 2 * radius


def _evenly(outline: Points) -> Points:
    closed = np.append(outline, outline[0])
    along = np.append(0, np.cumsum(abs(np.diff(closed))))
    return np.interp(np.arange(0, along[-1], STEP), along, closed)


class Valley(NamedTuple):
    """A stretch of outline that dips towards the palm."""

    stretch: Points
    lowest: complex
    opening: complex
    """The way it faces."""
    sharp: bool
    """Whether it turns right round, as opposed to a flat gap where a scanner has a peg."""


def _valleys(outline: Points) -> list[Valley]:
    if len(outline) < 2 * REACH:
        return []
    ring = np.concatenate([outline[-REACH:], outline, outline[:REACH]])
    distance = abs(ring)
    nearest = cv2.erode(distance[None], np.ones((1, 2 * NEAR + 1), np.uint8))[0]
    valleys, last = [], -REACH
    for at in REACH + np.flatnonzero(
        ((distance == nearest) & (distance > NEAREST) & (distance < FARTHEST))[REACH:-REACH]
    ):
        lowest = complex(ring[at])
        # Each pair of arms bends by an angle, which is positive where the outline is hollow.
        arms = [(ring[at - steps] - lowest, ring[at + steps] - lowest) for steps in (NEAR, REACH)]
        bends = [np.pi - sum(abs(cmath.phase(arm / lowest)) for arm in pair) for pair in arms]
        if max(bends) > LEAST_BEND_RAD and at - last >= NEAR:
            stretch = ring[at - NEAR : at + NEAR + 1]
            valleys.append(Valley(stretch, lowest, sum(arms[0]), bends[0] > SHARP_BEND_RAD))
            last = at
    return valleys


def _fit(*three: Valley) -> tuple[float, Box] | None:
    """How unlike a hand's these three valleys are, and their line. None if wholly unlike."""
    left, middle, right = sorted(three, key=lambda one: cmath.phase(one.lowest / three[0].lowest))
    a, b = left.lowest, right.lowest
    if not (left.sharp and right.sharp and 0.6 < abs(b - a) < 1.8):
        return None
    for _ in range(2):
        a, b = _bottom(left, b - a), _bottom(right, b - a)
    line = Box((a + b) / 2, b - a)
    between, palm = line.local(_bottom(middle, b - a)), line.local(0)
    facing = max(abs(cmath.phase(1j * outer.opening / line.across)) for outer in (left, right))
    errors = (
        between.real / 0.2,
        (between.imag + 0.12) / 0.28,
        palm.real / 1.0,
        np.log(line.width / 1.1) / 0.6,
        facing / 1.6,
    )
    misfit = float(np.linalg.norm(errors))
    return (misfit, line) if misfit < 1.3 and palm.imag > 0.4 else None


def _bottom(valley: Valley, across: complex) -> complex:
    depth = (valley.stretch * abs(across) / across).imag
    weights = np.maximum(0, depth - depth.max() + FLOOR)
    return complex(weights @ valley.stretch / weights.sum())


def _has_palm(mask: Image, line: Box) -> bool:
    """Whether the silhouette is solid below the valleys, and ends to the side of them."""

    def filled(x: Floats, y: Floats) -> float:
        points = line.place(x + 1j * y[:, None])
        points = points[inside(points, mask)]
        return (
            float(mask[points.imag.astype(int), points.real.astype(int)].mean())
            if points.size
            else 0
        )

    palm = filled(np.linspace(-0.5, 0.5, 8), np.linspace(0.15, 1.2, 8))
    beside = filled(np.array([-1.5, -1.35, 1.35, 1.5]), np.linspace(0.2, 0.6, 4))
    fingers = [filled(x + np.linspace(-0.1, 0.1, 3), np.array([-0.2, -0.28])) for x in (-0.3, 0.3)]
    return palm > 0.9 and beside < 0.7 and min(fingers) > 0.3
