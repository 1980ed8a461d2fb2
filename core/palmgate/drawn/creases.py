"""The lines that make a hand individual, as curves that can be inked at any size."""

from dataclasses import dataclass

import cv2
import numpy as np

from palmgate.drawn.anatomy import Anatomy, Digit, heading
from palmgate.values import Floats

POINTS = 14
_ALONG = np.linspace(0, 1, POINTS)
_BEZIER = np.stack([c * _ALONG**k * (1 - _ALONG) ** (3 - k) for k, c in enumerate((1, 3, 3, 1))], 1)
SUBPIXEL_BITS = 4

# Control points of the heart, head and life lines, and how far each strays between people.
MAIN_LINES_MM = (
    ((-44, -62), (-20, -62), (2, -68), (17, -84)),
    ((40, -69), (15, -64), (-8, -54), (-28, -38)),
    ((40, -65), (12, -58), (0, -32), (8, -5)),
)
MAIN_LINE_PLAY_MM = ((3,), (7,), (8,), (8,))
WRINKLED_MM = ((-44, -98), (54, -2))


@dataclass(frozen=True, eq=False)
class Lines:
    """Curves of one weight."""

    curves: Floats
    """(curves, POINTS, 2) in millimetres."""
    width_mm: float
    depth: float
    """The share of the light that is lost in the line."""


def palm_lines(anatomy: Anatomy, rng: np.random.Generator) -> list[Lines]:
    """The main lines, the lesser ones and the wrinkles of a palm."""
    controls = np.array(MAIN_LINES_MM) + rng.uniform(-1, 1, (3, 4, 2)) * MAIN_LINE_PLAY_MM
    main = _BEZIER @ controls
    # A main line is a braid of strands that start together and end apart, so that it tapers.
    strands = _BEZIER @ (np.repeat(controls, 3, axis=0) + rng.normal(0, 1.1, (9, 4, 2)))
    layers = [
        Lines(_wavering(main, rng, 0.3), 1.4, 0.19),
        Lines(_wavering(strands, rng, 0.35), 0.7, 0.08),
        Lines(_wrinkles(rng, 26, (14, 42)), 1.0, 0.13),
        Lines(_wrinkles(rng, 150, (6, 20)), 0.75, 0.1),
        Lines(_wrinkles(rng, 420, (3, 10)), 0.5, 0.065),
    ]
    return [Lines(each.curves * anatomy.stretch, each.width_mm, each.depth) for each in layers]


def joint_lines(anatomy: Anatomy, rng: np.random.Generator) -> list[Lines]:
    """The folds across the inside of the fingers and the wrist."""
    folds, fine = [], []
    for number, digit in enumerate(anatomy.digits):
        places = (19, digit.joints[1], digit.joints[2]) if number else (3, digit.joints[1])
        for place in places:
            along = place + np.array([-1.0, 1.0]) + rng.normal(0, 0.4, 2)
            folds.append(_across(digit, along, rng.normal(0, 0.8, 2), 0.9, rng))
        along = rng.uniform(18, digit.joints[2], 14)
        fine.append(_across(digit, along, rng.normal(0, 1, 14), 0.5, rng))
    wrist = np.array([(-27, 3), (-10, -2), (10, -2), (27, 3)]) + rng.normal(0, 1, (2, 4, 2))
    wrist[1, :, 1] += 7
    folds.append(_BEZIER @ wrist)
    return [Lines(np.vstack(folds), 1.0, 0.15), Lines(np.vstack(fine), 0.5, 0.06)]


def knuckle_lines(digit: Digit, rng: np.random.Generator) -> list[Lines]:
    """The creases on the back of a digit, which bow away from the middle of each joint."""
    layers = []
    for joint, reach_mm, count, span, width_mm, depth in (
        (1, 7.5, 6, 0.7, 0.65, 0.24),
        (1, 12.0, 20, 0.4, 0.45, 0.15),
        (2, 2.5, 3, 0.6, 0.45, 0.14),
    ):
        offsets = reach_mm * (np.linspace(-1, 1, count) + rng.normal(0, 0.8 / count, count))
        bows = -0.35 * offsets + rng.normal(0, 1.1, count)
        curves = _across(digit, digit.joints[joint] + offsets, bows, span, rng)
        layers.append(Lines(curves, width_mm, depth))
    middles = digit.at(digit.joints[1] + rng.normal(0, 12, 170), rng.uniform(-9, 9, 170))
    angles = digit.angle + np.pi / 2 + rng.normal(0, 0.7, 170)
    return [*layers, Lines(_arcs(middles, angles, rng.uniform(1.5, 6, 170), rng), 0.35, 0.11)]


def inked(layers: list[Lines], to_pixels: Floats, shape: tuple[int, ...]) -> Floats:
    """The share of light lost at each pixel, given the 2x3 map from millimetres to pixels."""
    px_per_mm = float(np.sqrt(abs(np.linalg.det(to_pixels[:, :2]))))
    weights: dict[tuple[float, float], list[Floats]] = {}
    for layer in layers:
        weights.setdefault((layer.width_mm, layer.depth), []).append(layer.curves)
    loss = np.zeros(shape, np.float32)
    for (width_mm, depth), curves in weights.items():
        points = cv2.transform(np.vstack(curves), to_pixels) * 2**SUBPIXEL_BITS
        ink = np.zeros(shape, np.uint8)
        cv2.polylines(ink, list(points.astype(np.int32)), False, 255, 1, cv2.LINE_AA, SUBPIXEL_BITS)
        # Blurring spreads a hairline to the width wanted; the gain gives it back its depth.
        sigma = 0.42 * width_mm * px_per_mm
        soft = cv2.GaussianBlur(ink, (0, 0), sigma)
        loss += soft * np.float32(depth * 2.1 * sigma / 255)
    return loss


def _wrinkles(rng: np.random.Generator, count: int, lengths_mm: tuple[float, float]) -> Floats:
    """Wrinkles run with a grain that winds over the palm, or cross it."""
    middles = rng.uniform(*WRINKLED_MM, (count, 2))
    grain = np.sin(middles @ rng.normal(0, 0.04, (2, 3)) + rng.uniform(0, 7, 3)).sum(axis=1)
    angles = rng.uniform(0, np.pi) + 0.6 * grain + rng.normal(0, 0.25, count)
    angles += 1.3 * (rng.random(count) < 0.35)
    return _arcs(middles, angles, rng.uniform(*lengths_mm, count), rng)


def _arcs(middles: Floats, angles: Floats, lengths: Floats, rng: np.random.Generator) -> Floats:
    turns = angles[:, None] + rng.normal(0, 0.5, (len(angles), 1)) * (_ALONG - 0.5)
    turns += rng.normal(0, 0.16, turns.shape)
    path = np.cumsum(heading(turns), axis=1) * lengths[:, None, None] / POINTS
    arcs: Floats = middles[:, None] + path - path[:, POINTS // 2, None]
    return arcs


def _across(
    digit: Digit, places: Floats, bows: Floats, span: float, rng: np.random.Generator
) -> Floats:
    """Curves across a digit, each covering about `span` of its width."""
    count = len(places)
    halves = span * rng.uniform(0.7, 1.15, (count, 1))
    side = rng.uniform(-1, 1, (count, 1)) * (1 - halves) + halves * (2 * _ALONG - 1)
    along = (
        places[:, None] + bows[:, None] * side**2 + rng.normal(0, 0.9 - span / 2, (count, 1)) * side
    )
    return _wavering(digit.at(along, side * digit.half_width(places)[:, None]), rng, 0.12)


def _wavering(curves: Floats, rng: np.random.Generator, by_mm: float) -> Floats:
    return curves + rng.normal(0, by_mm, curves.shape)
