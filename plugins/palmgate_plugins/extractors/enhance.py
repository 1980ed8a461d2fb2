"""Enhancement, the option that all extractors share: even light, less noise, more contrast.

These are the three steps of section 1.1 of Verma and Dutta's knuckle paper. Whitening is ours.
"""

from typing import Literal, TypeAlias

import cv2
import numpy as np

from palmgate.plugin import Options
from palmgate.values import Floats, Image

Enhancement: TypeAlias = Literal["none", "light", "full", "whiten"]

LIGHT_SIGMA_PX = 8.0
"""Wider than a crease, and narrower than the shading of a curved finger."""
NOISE_SIGMA_PX = 1.2
WHITENED_NOISE_SIGMA_PX = 2.0
"""Whitening lifts the finest detail, and the noise with it."""
SPECTRUM_SIGMA_PER_PX = 0.02
"""Power is averaged over this band of frequencies: a hand's own pattern lies within the bands."""
ROUNDING_LEVELS = 0.3
"""The noise of rounding to 8 bits. Nothing fainter is lifted to full strength."""
MID_GREY = 128.0
SPREAD_LEVELS = 32.0
"""The standard deviation of an evenly lit image, which leaves four of them before clipping."""
CONTRAST_TILE_PX = 32
CONTRAST_CLIP = 2.0


class EnhanceOptions(Options):
    """The base of an extractor's options. A subclass may state another default."""

    enhance: Enhancement = "whiten"
    """`light` evens out the brightness and removes noise; `full` also equalises the contrast;
    `whiten` also makes fine and coarse detail equally strong, in every direction."""


def enhanced(image: Image, how: Enhancement) -> Image:
    """The grey image, enhanced. The filters are sized for a core that is about 128 px high."""
    if how == "none":
        return image
    texture = _evenly_lit(image.astype(np.float32))
    if how == "whiten":
        texture = cv2.GaussianBlur(_whitened(texture), (0, 0), WHITENED_NOISE_SIGMA_PX)
    else:
        texture = cv2.GaussianBlur(texture, (0, 0), NOISE_SIGMA_PX)
    return _stretched(texture) if how == "light" else _equalised(_stretched(texture))


def _evenly_lit(image: Floats) -> Floats:
    """The texture in grey levels around zero, as if the mean light fell everywhere."""
    # Light multiplies the skin's reflectance, so it is divided out.
    light = cv2.GaussianBlur(image, (0, 0), LIGHT_SIGMA_PX)
    return np.asarray((image - light) * ((light.mean() + 1) / (light + 1)), np.float32)


def _whitened(texture: Floats) -> Floats:
    """The texture with an even spectrum, as strong as before.

    Blurred patches are more alike than sharp ones, and so are those that a lamp's flicker has
    striped. Without this, strangers would score higher on a poor camera than in calibration.
    """
    rows, columns = texture.shape
    # OpenCV's cosine transform takes even sizes only.
    spectrum = cv2.dct(np.pad(texture, ((0, rows % 2), (0, columns % 2)), mode="edge"))
    down, across = (2 * side * SPECTRUM_SIGMA_PER_PX for side in spectrum.shape)
    power = cv2.GaussianBlur(spectrum**2, (0, 0), across, sigmaY=down)
    even = cv2.idct(spectrum / np.sqrt(power + ROUNDING_LEVELS**2))
    return np.asarray(even[:rows, :columns] * texture.std())


def _stretched(texture: Floats) -> Image:
    gain = SPREAD_LEVELS / max(float(texture.std()), ROUNDING_LEVELS)
    levels: Floats = np.clip(np.rint(MID_GREY + gain * texture), 0, 255)
    return levels.astype(np.uint8)


def _equalised(image: Image) -> Image:
    rows, columns = (max(1, round(side / CONTRAST_TILE_PX)) for side in image.shape)
    return cv2.createCLAHE(CONTRAST_CLIP, (columns, rows)).apply(image)
