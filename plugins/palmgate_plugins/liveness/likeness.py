"""A quick test that two frames show the same skin, to notice a swap under an unbroken track.

Each block of one crop is sought in the other. The blocks must agree on one shift, turn and zoom:
left to wander alone, each finds something alike in any stranger's skin.
"""

from functools import cached_property

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from palmgate.values import Crop, Floats, Image, resized

HEIGHT_PX = 60
BAND_SIGMAS_PX = (0.7, 2.0)
"""The main creases, which survive a webcam's noise reduction and a moving hand's blur."""
CONTRAST_SIGMA_PX = 6.0
BLOCK_PX = 16
REACH_PX = 8
"""How far the crop may have shifted: the landmarks that place it slide as the fingers bend."""
WARPS = np.array([zoom + 1j * turn for zoom in (-0.1, 0, 0.1) for turn in (-0.1, 0, 0.1)])


class Skin:
    """A frame's crops, made small."""

    def __init__(self, crops: tuple[Crop, ...]) -> None:
        self._small = {crop.part: _shrunk(crop.image) for crop in crops}

    def likeness(self, other: "Skin") -> float:
        """From 0 to 1, over the parts that both show."""
        parts = self._patterns.keys() & other._patterns.keys()
        alike = [_likeness(self._patterns[part], other._patterns[part]) for part in parts]
        return float(np.mean(alike)) if alike else 0.0

    @cached_property
    def _patterns(self) -> dict[str, Floats]:
        return {part: _pattern(small) for part, small in self._small.items()}


def _shrunk(image: Image) -> Image:
    rows, columns = image.shape
    zoom = HEIGHT_PX / np.sqrt(rows * columns)
    return resized(image, round(zoom * columns), round(zoom * rows))


def _pattern(small: Image) -> Floats:
    """The lines at an even contrast, so that the crop's edges and shadows don't outweigh them."""
    levels = small.astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(levels, (0, 0), sigma) for sigma in BAND_SIGMAS_PX)
    lines = fine - coarse
    even: Floats = lines / (cv2.GaussianBlur(abs(lines), (0, 0), CONTRAST_SIGMA_PX) + 0.05)
    return even


def _likeness(first: Floats, second: Floats) -> float:
    """The mean correlation of the second pattern's blocks, where together they fit the first."""
    tops, lefts = (grid.ravel() for grid in np.meshgrid(*map(_block_starts, first.shape)))
    padded, window = np.pad(first, REACH_PX), BLOCK_PX + 2 * REACH_PX
    fits = np.array(
        [
            cv2.matchTemplate(
                padded[top : top + window, left : left + window],
                second[top : top + BLOCK_PX, left : left + BLOCK_PX],
                cv2.TM_CCORR_NORMED,
            )
            for top, left in zip(tops, lefts, strict=True)
        ]
    )
    moves = np.outer(WARPS, lefts - lefts.mean() + 1j * (tops - tops.mean()))
    most = int(np.ceil(abs(moves).max()))
    shifted = sliding_window_view(np.pad(fits, [(0,), (most,), (most,)]), fits.shape[1:], (1, 2))
    down, right = (most + np.rint(part).astype(int) for part in (moves.imag, moves.real))
    return float(shifted[np.arange(len(fits)), down, right].mean(axis=1).max())


def _block_starts(side: int) -> Floats:
    """Blocks that fill the core, and leave out the margin."""
    count = round(0.8 * side / BLOCK_PX)
    return np.arange(count) * BLOCK_PX + (side - count * BLOCK_PX) // 2
