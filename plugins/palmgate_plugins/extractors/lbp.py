"""The extractor `lbp`: histograms of uniform local binary patterns, in patches on the creases.

The knuckle paper matches "LBP vectors" of keypoints without saying what they are. Patches that
are centred on the skin's own marks line up between two images, where those of a grid don't.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from palmgate.contracts import KEYPOINTS
from palmgate.plugin import Kind, Plugin, hookimpl
from palmgate.values import Arrays, Crop, Floats, Image, Trait
from palmgate_plugins.extractors.keypoints import KeypointOptions, Skin, keypoints
from palmgate_plugins.extractors.lbp_codes import codes, uniform_bins

SMOOTHING_SIGMA_PX = 1.0
CELL_PX = 10
CELLS = 3
PATCH_PX = CELLS * CELL_PX
MARK_SIGMA_PX = 2.0
MARK_WINDOW_PX = 5


class LbpOptions(KeypointOptions):
    neighbours: int = Field(8, ge=4, le=16)
    """P: how many points on the circle are compared with its centre."""
    radius: float = Field(3.0, ge=1, le=CELL_PX)
    """R: the circle's radius, in the pixels of a core that is 128 px high."""


class Lbp:
    kind = KEYPOINTS

    def __init__(self, options: LbpOptions, trait: Trait) -> None:
        self._options, self._trait = options, trait
        self._bins = uniform_bins(options.neighbours)

    def extract(self, crop: Crop) -> Arrays:
        options = self._options
        skin = Skin(crop, self._trait, options)
        image = skin.image.astype(np.float32)
        centres = _marks(image)
        centres = centres[skin.choose(centres)]
        smooth = cv2.GaussianBlur(image, (0, 0), SMOOTHING_SIGMA_PX)
        bins = self._bins[codes(smooth, options.neighbours, options.radius)]
        counts = _histograms(bins, centres - PATCH_PX // 2, int(self._bins.max()) + 1)
        # The root keeps the commonest patterns from ruling the distance (Hellinger's distance).
        return keypoints(centres, np.sqrt(counts, dtype=np.float32))


def _marks(image: Floats) -> Image:
    """The x, y of each peak of the absolute Laplacian with room for a patch, strongest first."""
    marks = np.abs(cv2.Laplacian(cv2.GaussianBlur(image, (0, 0), MARK_SIGMA_PX), -1))
    window = np.ones((MARK_WINDOW_PX, MARK_WINDOW_PX), np.uint8)
    window[MARK_WINDOW_PX // 2, MARK_WINDOW_PX // 2] = 0
    peaks = marks > cv2.dilate(marks, window)
    inner = np.s_[PATCH_PX // 2 : -(PATCH_PX // 2), PATCH_PX // 2 : -(PATCH_PX // 2)]
    y, x = np.add(np.nonzero(peaks[inner]), PATCH_PX // 2)
    return np.asarray(np.column_stack([x, y])[np.argsort(-marks[y, x], kind="stable")])


def _histograms(bins: Image, corners: Image, count: int) -> Image:
    """Equation 2 for each cell of each patch: a row of cells times `count` bins for each patch."""
    patches = sliding_window_view(bins, (PATCH_PX, PATCH_PX))[corners[:, 1], corners[:, 0]]
    along = np.arange(PATCH_PX) // CELL_PX
    cells = (np.arange(len(corners))[:, None, None] * CELLS + along[:, None]) * CELLS + along
    length = CELLS**2 * count
    counts = np.bincount((cells * count + patches).ravel(), minlength=len(corners) * length)
    return counts.reshape(-1, length)


@hookimpl
def palmgate_plugin() -> Plugin:
    summary = "Patches of local binary patterns, for the knuckle paper"
    return Plugin(Kind.EXTRACTOR, "lbp", summary, Lbp, LbpOptions)
