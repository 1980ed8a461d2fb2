"""Enhancement, the option that all extractors share: less noise, even light, more contrast.

These are the three steps of section 1.1 of Verma and Dutta's knuckle paper.
"""

from typing import Literal, TypeAlias

import cv2
import numpy as np

from palmgate.plugin import Options
from palmgate.values import Floats, Image

Enhancement: TypeAlias = Literal["none", "light", "full"]

NOISE_SIGMA_PX = 1.2
LIGHT_SIGMA_PX = 8.0
"""Wider than a crease, and narrower than the shading of a curved finger."""
MID_GREY = 128.0
SPREAD_LEVELS = 32.0
"""The standard deviation of an evenly lit image, which leaves four of them before clipping."""
FAINTEST_TEXTURE = 0.005
"""Relative to the brightness. Anything fainter is rounding, and is not stretched to full spread."""
CONTRAST_TILE_PX = 32
CONTRAST_CLIP = 2.0


class EnhanceOptions(Options):
    """The base of an extractor's options. A subclass may state another default."""

    enhance: Enhancement = "full"
    """`light` removes noise and evens out the brightness; `full` also equalises the contrast."""


def enhanced(image: Image, how: Enhancement) -> Image:
    """The grey image, enhanced. The filters are sized for a core that is about 128 px high."""
    if how == "none":
        return image
    even = _evenly_lit(cv2.GaussianBlur(image.astype(np.float32), (0, 0), NOISE_SIGMA_PX))
    return even if how == "light" else _equalised(even)


def _evenly_lit(image: Floats) -> Image:
    # Light multiplies the skin's reflectance, so it is divided out rather than subtracted.
    light = cv2.GaussianBlur(image, (0, 0), LIGHT_SIGMA_PX)
    texture = (image - light) / (light + 1)
    gain = SPREAD_LEVELS / max(float(texture.std()), FAINTEST_TEXTURE)
    levels: Floats = np.clip(np.rint(MID_GREY + gain * texture), 0, 255)
    return levels.astype(np.uint8)


def _equalised(image: Image) -> Image:
    rows, columns = (max(1, round(side / CONTRAST_TILE_PX)) for side in image.shape)
    return cv2.createCLAHE(CONTRAST_CLIP, (columns, rows)).apply(image)
