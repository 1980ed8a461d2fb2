"""Grime: blotches that drown the coarse maps, and how to see the creases between them."""

import cv2
import numpy as np

from palmgate.values import Floats, resized

HEIGHT_PX = 80
"""Blotchiness is measured at this size, where the finest band is about as wide as a crease."""
BAND_SIGMAS_PX = (0.6, 1.2)
SKIN_GROWTH = 1.2
"""How much louder than the finest band clean skin is in the next one, at the most."""
LEAST_EXCESS = 0.0015
"""Beyond that, as a share of the brightness."""

SLOPE_SIGMA_PX, STEEPNESS_SIGMA_PX, SHADE_SIGMA_PX = 1.0, 0.7, 2.0
GENTLE_PERCENTILE = 25


def is_blotchy(light: Floats) -> bool:
    """Whether skin, given as the logarithm of its levels, has more blotches than lines."""
    small = _at_height(light, HEIGHT_PX)
    fine, coarse = (cv2.GaussianBlur(small, (0, 0), sigma) for sigma in BAND_SIGMAS_PX)
    lines, blotches = (np.median(abs(band)) for band in (small - fine, fine - coarse))
    return bool(blotches - SKIN_GROWTH * lines > LEAST_EXCESS)


def washed(light: Floats) -> Floats:
    """The fine detail of the even places. A blotch's steep rim is turned down to nothing."""
    soft = cv2.GaussianBlur(light, (0, 0), SLOPE_SIGMA_PX)
    slopes = cv2.Sobel(soft, cv2.CV_32F, 1, 0) ** 2 + cv2.Sobel(soft, cv2.CV_32F, 0, 1) ** 2
    steepness = cv2.GaussianBlur(slopes, (0, 0), STEEPNESS_SIGMA_PX)
    gentle = np.float32(np.percentile(steepness[::4, ::4], GENTLE_PERCENTILE) + 1e-9)
    weight = gentle / (steepness + gentle)
    weighted, total = (
        cv2.GaussianBlur(each, (0, 0), SHADE_SIGMA_PX) for each in (light * weight, weight)
    )
    detail: Floats = (light - weighted / total) * weight
    return detail


def _at_height(light: Floats, height: int) -> Floats:
    rows, columns = light.shape
    return resized(light, max(1, round(height * columns / rows)), height)
