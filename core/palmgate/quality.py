"""Checks on a crop's exposure and focus. They refuse only what can't be matched safely.

Focus is the ratio of fine detail to detail twice as coarse, which neither light nor contrast
changes. So a dim photo or a faint near-infrared palm passes, and a contrasty blur does not.
"""

import math

import cv2
import numpy as np

from palmgate.values import CORE_SIZE_PX, Crop, Floats, Hint, Image, Trait

DARKEST_MEAN = 8
DIM_MEAN = 30
GLARING_MEAN = 240
"""Grey levels. Beyond the last two, a lack of detail is put down to the light."""

CLIPPED_LEVEL = 254
MOST_CLIPPED = 0.8
"""The share of the core that may be burnt out."""

FINE_SIGMA_PX = 0.8
"""The scale of fine detail, in a core of half the canonical size."""
ROUNDING_DETAIL = 0.2
"""The fine detail, in grey levels, that rounding to 8 bits adds to a smooth picture."""
LEAST_FOCUS = 1.35
"""Sharp crops measure from 1.7 to 4; a blur of a fortieth of the core's height gives 1.3."""


def check(crop: Crop, trait: Trait) -> Hint | None:
    """Why the crop can't be used, or None if it can."""
    width, height = CORE_SIZE_PX[trait]
    core = crop.core(width // 2, height // 2)
    mean = cv2.mean(core)[0]
    if mean < DARKEST_MEAN:
        return Hint.TOO_DARK
    if np.count_nonzero(core >= CLIPPED_LEVEL) > MOST_CLIPPED * core.size:
        return Hint.TOO_BRIGHT
    if _focus(core) >= LEAST_FOCUS:
        return None
    if mean < DIM_MEAN:
        return Hint.TOO_DARK
    return Hint.TOO_BRIGHT if mean > GLARING_MEAN else Hint.BLURRED


def _focus(core: Image) -> float:
    levels = core.astype(np.float32)
    fine, coarse = _detail(levels, FINE_SIGMA_PX), _detail(levels, 2 * FINE_SIGMA_PX)
    return math.sqrt(max(0, fine**2 - ROUNDING_DETAIL**2)) / max(coarse, 1e-6)


def _detail(levels: Floats, sigma: float) -> float:
    """The spread of the Laplacian at one scale, away from the edges."""
    curvature = cv2.Laplacian(cv2.GaussianBlur(levels, (0, 0), sigma), cv2.CV_32F)
    return float(cv2.meanStdDev(curvature[4:-4, 4:-4])[1][0, 0])
