"""The valleys between the four fingers, on the outline of a hand.

The largest circle in a hand lies in its palm. A valley is where the outline comes nearest to that
circle's centre and leaves again, which needs no fingertips. Lengths are in radii of the circle.
"""

import cmath
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from palmgate.values import Image
from palmgate_plugins.roi.box import Box, Points, as_points
from palmgate_plugins.roi.scene import Scene
from palmgate_plugins.roi.silhouette import filled, silhouettes

WORKING_PX = 256
LEAST_RADIUS_PX = 10
MOST_AREA = 14
"""A hand covers 5 to 9 square radii, and its forearm a few more. Clutter covers far more."""
STEP = 0.02
"""The spacing of points along the outline."""
NEAR, REACH = 9, 20
"""Steps along the outline: within which a valley is the nearest point, and to its walls' ends."""
NEAREST, FARTHEST = 0.8, 2.2
"""From the circle's centre to a valley."""
LEAST_BEND_RAD = 0.6
LEAST_OUTER_BEND_RAD = 1.25
"""How far the walls turn away from the palm. A scanner's peg can make the middle valley flat."""
FLOOR = 0.08
"""The lowest part of a valley, whose middle is taken as its position."""
MOST_VALLEYS = 10
"""An outline with more is no hand's."""
MOST_MISFIT = 1.4
USUAL_PALM_WIDTH = 1.8
"""In lengths of the valley line, just below it."""
LIKELY_WIDTHS = (0.72, 1.15)
"""Against the usual. Beyond these, a thumb or a shadow has been measured too."""
WIDTH_SHARE = 0.7
SAME_LINE = 0.08
"""How near, in its own lengths, another silhouette's valley line must be to confirm one."""


class Outline(NamedTuple):
    """A hand that was found by its valleys."""

    line: Box
    """Its top edge is as long as the line between the outer valleys; its centre is that line's."""
    mask: Image
    """The silhouette, at a smaller size."""
    confirmed: bool = False
    """Whether another silhouette of the scene gave the same line."""


class Valley(NamedTuple):
    """A stretch of outline that dips towards the palm."""

    stretch: Points
    lowest: complex
    opening: complex
    """The way it faces."""
    bend: float


def outlines(scene: Scene) -> Iterator[Outline | None]:
    """For each silhouette of the scene, the hand in it."""
    image, factor = scene.at_least(WORKING_PX)
    for mask in silhouettes(image):
        line = _valley_line(mask)
        yield Outline(_fitted_to_palm(mask, line).scaled(factor), mask) if line else None


def surest(tries: Iterable[Outline | None]) -> Outline | None:
    """The first outline that another bears out, or else the first of all.

    One silhouette alone can have a false valley, where its cut runs through a dim finger.
    """
    earlier: list[Outline] = []
    for outline in filter(None, tries):
        for other in earlier:
            if other.line.distance(outline.line) < SAME_LINE:
                return other._replace(confirmed=True)
        earlier.append(outline)
    return next(iter(earlier), None)


def _valley_line(mask: Image) -> Box | None:
    circle = _largest_circle(mask)
    if circle.width < LEAST_RADIUS_PX or cv2.countNonZero(mask) > MOST_AREA * circle.width**2:
        return None
    valleys = []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) > circle.width:
            valleys += _valleys(_evenly(circle.local(as_points(contour.reshape(-1, 2)))))
            if len(valleys) > MOST_VALLEYS:
                return None
    fits = filter(None, (_fit(three, valleys) for three in combinations(valleys, 3)))
    lines = (circle.part(line.centre, line.across) for _, line in sorted(fits, key=lambda f: f[0]))
    return next((line for line in lines if _is_hand(mask, line)), None)


def _largest_circle(mask: Image) -> Box:
    """As a box that is one radius wide."""
    # Closing keeps dark creases from splitting the palm.
    solid = cv2.morphologyEx(mask[::2, ::2], cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8))
    framed = cv2.copyMakeBorder(solid, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    _, radius, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(framed, cv2.DIST_L2, 5))
    return Box(2 * complex(x - 1, y - 1), 2 * radius)


def _evenly(outline: Points) -> Points:
    closed = np.append(outline, outline[0])
    along = np.append(0, np.cumsum(abs(np.diff(closed))))
    return np.asarray(np.interp(np.arange(0, along[-1], STEP), along, closed))


def _valleys(outline: Points) -> list[Valley]:
    if len(outline) < 2 * REACH:
        return []
    ring = np.concatenate([outline[-REACH:], outline, outline[:REACH]])
    distance = abs(ring)
    nearest = cv2.erode(distance[None], np.ones((1, 2 * NEAR + 1), np.uint8))[0]
    dips = (distance == nearest) & (distance > NEAREST) & (distance < FARTHEST)
    valleys, last = [], -REACH
    for at in (REACH + np.flatnonzero(dips[REACH:-REACH])).tolist():
        lowest = complex(ring[at])
        walls = ring[at - REACH] - lowest, ring[at + REACH] - lowest
        bend = np.pi - sum(abs(cmath.phase(wall / lowest)) for wall in walls)
        if bend > LEAST_BEND_RAD and at - last >= REACH:
            valleys.append(Valley(ring[at - REACH : at + REACH + 1], lowest, sum(walls), bend))
            last = at
    return valleys


def _fit(three: tuple[Valley, ...], valleys: list[Valley]) -> tuple[float, Box] | None:
    """How unlike a hand's these three valleys are, and their line. None if wholly unlike."""
    left, middle, right = sorted(three, key=lambda one: cmath.phase(one.lowest / three[0].lowest))
    a, b = left.lowest, right.lowest
    if min(left.bend, right.bend) < LEAST_OUTER_BEND_RAD or not 0.6 < abs(b - a) < 1.8:
        return None
    for _ in range(2):
        a, b = _bottom(left, b - a), _bottom(right, b - a)
    line = Box((a + b) / 2, b - a)
    between, palm = line.local(middle.lowest), line.local(0)
    # Four valleys in a row are the thumb's and the fingers'.
    skipped = sum(
        0 < cmath.phase(other.lowest / a) < cmath.phase(b / a)
        and other.bend > LEAST_OUTER_BEND_RAD
        and abs(other.lowest - middle.lowest) > 0.3
        for other in valleys
        if other is not left and other is not right
    )
    # Each departure from a usual hand, over about the most that real hands show.
    errors = (
        between.real / (0.12 + max(0, between.imag + 0.05)),
        max(0, between.imag) / 0.45,
        min(0, between.imag + 0.2) / 0.8,  # Fingers that touch make a valley seem higher.
        palm.real / 0.5,
        np.log(line.width / 1.2) / 0.5,
        max(abs(cmath.phase(1j * outer.opening / line.across)) for outer in (left, right)) / 1.6,
        skipped,
    )
    misfit = float(np.linalg.norm(errors))
    return (misfit, line) if misfit < MOST_MISFIT and palm.imag > 0.4 else None


def _bottom(valley: Valley, across: complex) -> complex:
    depth = (valley.stretch * abs(across) / across).imag
    # Only the part around the lowest point: a short finger's far side may go lower still.
    depth -= depth[REACH - NEAR : REACH + NEAR + 1].max()
    weights = np.clip(depth + FLOOR, 0, FLOOR)
    for wall in (weights[REACH + NEAR :], weights[REACH - NEAR :: -1]):
        wall *= np.cumprod(wall > 0)
    return complex(weights @ valley.stretch / weights.sum())


def _grid(x: list[float], y: list[float]) -> Points:
    return np.array([complex(each, row) for row in y for each in x])


# Where to test a silhouette, in lengths of the valley line from its middle.
PALM = _grid([-0.5, -0.3, -0.1, 0.1, 0.3, 0.5], [0.25, 0.4, 0.55, 0.7, 0.85, 1.0, 1.15])
BESIDE = _grid([-1.5, -1.35, 1.35, 1.5], [0.2, 0.35, 0.5])
FINGER = _grid([0.15, 0.25, 0.35, 0.45], [-0.12, -0.2])


def _is_hand(mask: Image, line: Box) -> bool:
    """Whether the silhouette has fingers above the valleys, and below them a palm that ends."""
    left, right = (filled(mask, line.place(each), unseen=1) for each in (-FINGER.conj(), FINGER))
    palm, beside = filled(mask, line.place(PALM), unseen=1), filled(mask, line.place(BESIDE))
    return palm > 0.85 and beside < 0.7 and min(left, right) > 0.1


def _fitted_to_palm(mask: Image, line: Box) -> Box:
    """The line, stretched towards what the palm's width suggests: spread fingers lengthen it."""
    samples = 120
    band = Box(line.place(0.3j), 3 * line.across, aspect=0.08)
    # Beyond the frame counts as skin, so that a palm that is cut off has no width.
    skin = band.sample(1 - mask, samples) == 0
    left, right = skin[:, samples // 2 - 1 :: -1], skin[:, samples // 2 :]
    widths = (left.cumprod(axis=1).sum(axis=1) + right.cumprod(axis=1).sum(axis=1)) * 3 / samples
    ratio = float(np.median(widths)) / USUAL_PALM_WIDTH
    least, most = LIKELY_WIDTHS
    return line.part(0, ratio**WIDTH_SHARE) if least < ratio < most else line
