"""A quick test that two crops show the same skin, to notice a swap under an unbroken track."""

import cv2
import numpy as np

from palmgate.values import Crop, Floats, resized

HEIGHT_PX = 80
BAND_SIGMAS_PX = (0.9, 2.0)
CONTRAST_SIGMA_PX = 5.0
PLAY_PX = 10
"""How far the crop may wander over the skin."""


def pattern(crop: Crop) -> Floats:
    """The crop's lines at an even contrast, so that its edges and shadows don't outweigh them."""
    rows, columns = crop.image.shape
    small = resized(crop.image, round(HEIGHT_PX * columns / rows), HEIGHT_PX).astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(small, (0, 0), sigma) for sigma in BAND_SIGMAS_PX)
    lines = fine - coarse
    even: Floats = lines / (cv2.GaussianBlur(abs(lines), (0, 0), CONTRAST_SIGMA_PX) + 0.05)
    return even


def likeness(first: Floats, second: Floats) -> float:
    """The correlation of two patterns where they fit best."""
    middle = second[PLAY_PX:-PLAY_PX, PLAY_PX:-PLAY_PX]
    return float(cv2.matchTemplate(first, middle, cv2.TM_CCOEFF_NORMED).max())
