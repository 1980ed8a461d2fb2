"""A quick test that two crops show the same skin, to notice a swap under an unbroken track."""

import cv2
import numpy as np

from palmgate.values import Crop, Floats, resized

HEIGHT_PX = 80
BAND_SIGMAS_PX = (0.9, 2.0)
CONTRAST_SIGMA_PX = 5.0
BLOCK_PX = 20
PLAY_PX = 10
"""How far each block may wander: the skin creases and shifts as the fingers move."""


def pattern(crop: Crop) -> Floats:
    """The crop's lines at an even contrast, so that its edges and shadows don't outweigh them."""
    rows, columns = crop.image.shape
    small = resized(crop.image, round(HEIGHT_PX * columns / rows), HEIGHT_PX).astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(small, (0, 0), sigma) for sigma in BAND_SIGMAS_PX)
    lines = fine - coarse
    even: Floats = lines / (cv2.GaussianBlur(abs(lines), (0, 0), CONTRAST_SIGMA_PX) + 0.05)
    return even


def likeness(first: Floats, second: Floats) -> float:
    """The mean correlation of the second pattern's blocks, each where it fits the first best."""
    window = BLOCK_PX + 2 * PLAY_PX
    tops, lefts = (range(0, side - window + 1, BLOCK_PX) for side in first.shape)
    inner = np.s_[PLAY_PX:-PLAY_PX, PLAY_PX:-PLAY_PX]
    windows = [np.s_[top : top + window, left : left + window] for top in tops for left in lefts]
    fits = (cv2.matchTemplate(first[at], second[at][inner], cv2.TM_CCOEFF_NORMED) for at in windows)
    return float(np.mean([fit.max() for fit in fits]))
