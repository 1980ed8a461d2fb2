"""Paints one side of a spread hand: its outline, its relief under a soft light, and its lines."""

import cv2
import numpy as np

from palmgate.drawn import creases
from palmgate.drawn.anatomy import Anatomy, Digit
from palmgate.drawn.chance import clouds, stream
from palmgate.values import Floats, Image, Trait

TOP_LEFT_MM = np.array([-84.0, -204.0])
SIZE_MM = np.array([192, 240])
PX_PER_MM = {Trait.PALM: 2.5, Trait.KNUCKLE: 5.0}
RELIEF_PX_PER_MM = 1.25
"""The relief is smooth, so it is worked out coarsely."""

WEB_ROUNDING_MM = 1.7
EDGE_RADIUS_MM = 10.0
TONES_BGR = {
    Trait.PALM: ((196, 208, 244), (140, 166, 216)),
    Trait.KNUCKLE: ((172, 194, 232), (116, 146, 198)),
}
SHADOW_BGR = (1.12, 1.08, 0.8)
"""Red light travels furthest in skin, so shadows and creases are warm."""
FLUSH_BGR = (0.55, 0.75, 0.1)

# x, y, radius across, radius along and height of the pads and hollows, in millimetres.
MOUNDS_MM = {
    Trait.PALM: (
        *((26, -28, 17, 24, 9), (-28, -32, 13, 27, 6), (-2, -52, 17, 20, -4)),
        *((27, -84, 10, 10, 3), (-3, -89, 9, 9, 2.5), (-26, -79, 11, 9, 3)),
    ),
    Trait.KNUCKLE: (
        *((0, -50, 34, 45, 7), (36, -52, 9, 15, 2), (-22, 8, 7, 8, 2)),
        *((29, -87, 7, 8, 2.5), (7, -92, 7, 8, 3), (-14, -87, 7, 8, 2.5), (-33, -77, 6, 7, 2)),
        *((22, -64, 3, 24, 0.6), (5, -66, 3, 26, 0.7), (-11, -63, 3, 24, 0.6)),
    ),
}


def to_pixels(px_per_mm: float) -> Floats:
    """The 2x3 map from millimetres to the pixels of a painting at this resolution."""
    return np.column_stack([np.eye(2) * px_per_mm, -TOP_LEFT_MM * px_per_mm - 0.5])


def grid_mm(px_per_mm: float) -> tuple[Floats, Floats]:
    """The x of each column, as a row, and the y of each row, as a column."""
    x, y = (
        ((np.arange(int(size * px_per_mm)) + 0.5) / px_per_mm + start).astype(np.float32)
        for size, start in zip(SIZE_MM, TOP_LEFT_MM, strict=True)
    )
    return x[None], y[:, None]


def painted(anatomy: Anatomy, lines: list[creases.Lines], trait: Trait, *keys: int) -> Image:
    """The hand as BGRA, with the colours already multiplied by the alpha."""
    scale, rng = PX_PER_MM[trait], stream(f"skin {trait}", *keys)
    cover = _cover(anatomy, scale)
    shape = cover.shape
    relief = _relief(anatomy, cover, trait, rng)
    shade: Floats = cv2.resize(relief[0], shape[::-1])
    flush: Floats = cv2.resize(relief[1], shape[::-1])
    fading = np.clip(1 + 0.3 * clouds(rng, shape, 3.5 * scale), 0.2, 1.6)
    shade += creases.inked(lines, to_pixels(scale), shape) * fading
    shade += 0.014 * clouds(rng, shape, 1.7) + 0.012 * clouds(rng, shape, 1.6 * scale)
    if trait is Trait.KNUCKLE:
        for digit in anatomy.digits:
            _add_nail(digit, shade, flush, scale)
    light, dark = np.array(TONES_BGR[trait])
    tone = (light + stream("tone", keys[0]).random() * (dark - light)).tolist()
    channels = [
        cv2.exp(cv2.addWeighted(shade, -shadow, flush, -blood, 0)) * (cover * level)
        for level, shadow, blood in zip(tone, SHADOW_BGR, FLUSH_BGR, strict=True)
    ]
    return cv2.convertScaleAbs(cv2.merge([*channels, cover * 255]))


def _filled(polygons: list[Floats], px_per_mm: float) -> Floats:
    mask = np.zeros((SIZE_MM[::-1] * px_per_mm).astype(int).tolist(), np.uint8)
    for polygon in polygons:
        points = cv2.transform(polygon[None], to_pixels(px_per_mm)) * 2**creases.SUBPIXEL_BITS
        cv2.fillPoly(mask, [points.astype(np.int32)], 255, cv2.LINE_AA, creases.SUBPIXEL_BITS)
    return np.asarray(mask * np.float32(1 / 255))


def _cover(anatomy: Anatomy, px_per_mm: float) -> Floats:
    """How much of each pixel is hand. Blurring and cutting again rounds the corners and webs."""
    palm = anatomy.palm_outline()
    for _ in range(3):
        ahead = np.roll(palm, -1, axis=0)
        palm = np.stack([3 * palm + ahead, palm + 3 * ahead], axis=1).reshape(-1, 2) / 4
    coarse = PX_PER_MM[Trait.PALM]
    mask = _filled([palm, *(digit.outline() for digit in anatomy.digits)], coarse)
    soft = cv2.GaussianBlur(mask, (0, 0), WEB_ROUNDING_MM * coarse)
    soft = cv2.resize(soft, None, fx=px_per_mm / coarse, fy=px_per_mm / coarse)
    cover: Floats = np.clip((soft - 0.55) * (1.7 * WEB_ROUNDING_MM * px_per_mm) + 0.5, 0, 1)
    return cover


def _relief(
    anatomy: Anatomy, cover: Floats, trait: Trait, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """How much light each place loses to its slope, and how flushed it is."""
    scale = RELIEF_PX_PER_MM
    x, y = grid_mm(scale)
    inside = cv2.resize(cover, (x.size, y.size), interpolation=cv2.INTER_AREA) > 0.3
    depth = cv2.distanceTransform(inside.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    rim = 1 - np.minimum(depth / (scale * EDGE_RADIUS_MM), 1)
    height = EDGE_RADIUS_MM * 0.8 * np.sqrt(1 - rim**2)
    height += 9 * cv2.GaussianBlur(1 - rim, (0, 0), 6 * scale)
    flush = 0.018 * clouds(rng, depth.shape, 9 * scale) + 0.012 * clouds(
        rng, depth.shape, 3 * scale
    )

    def bump(centre: Floats, across: float, along: float) -> Floats:
        u, v = (x - float(centre[0])) / across, (y - float(centre[1])) / along
        spot: Floats = np.exp(-u * u) * np.exp(-v * v)
        return spot

    for *centre, across, along, rise in MOUNDS_MM[trait]:
        mound = bump(centre * anatomy.stretch + rng.normal(0, 1, 2), across, along)
        height += mound * (rise * rng.uniform(0.8, 1.2))
        if trait is Trait.PALM:
            flush += mound * (0.011 * rise)
    for digit in anatomy.digits:
        joint = bump(digit.at(digit.joints[1]), 9, 8)
        if trait is Trait.PALM:
            height -= 1.1 * joint + 0.8 * bump(digit.at(digit.joints[2]), 9, 5)
            flush += 0.13 * bump(digit.at(digit.length - 9), 11, 13)
        else:
            height += 1.2 * joint
            flush += 0.1 * joint
    down, right = np.gradient(cv2.GaussianBlur(height, (0, 0), 1.1 * scale) * scale)
    facing = (1 + 0.22 * right + 0.3 * down) / np.sqrt(1 + right**2 + down**2)
    return 0.62 * (1.03 - facing), flush


def _add_nail(digit: Digit, shade: Floats, flush: Floats, px_per_mm: float) -> None:
    middle = digit.at(digit.length - 8.5)
    column, row = (to_pixels(px_per_mm) @ [*middle, 1]).astype(int)
    reach = int(10 * px_per_mm)
    rows, columns = slice(row - reach, row + reach), slice(column - reach, column + reach)
    x, y = grid_mm(px_per_mm)
    x, y = x[:, columns] - middle[0], y[rows] - middle[1]
    along = (x * np.sin(digit.angle) - y * np.cos(digit.angle)) / 6.8
    across = (x * np.cos(digit.angle) + y * np.sin(digit.angle)) / (0.55 * digit.radius)
    radius = (abs(along) ** 2.8 + abs(across) ** 2.8) ** (1 / 2.8)
    plate = np.clip((1 - radius) * 12, 0, 1)
    pale = np.clip((abs(along + 0.25 * across**2) - 0.68) * 8, 0, 1)
    shade[rows, columns] *= 1 - 0.6 * plate
    shade[rows, columns] += 0.17 * np.exp(-(((radius - 1) * 12) ** 2)) - 0.07 * plate * pale
    flush[rows, columns] += plate * (0.1 - 0.16 * pale)
