"""What the keypoint extractors share: their options, the frame they work in, and their output."""

import numpy as np
from pydantic import Field

from palmgate.values import CORE_SIZE_PX, Arrays, Crop, Floats, Image, Trait
from palmgate_plugins.extractors.enhance import EnhanceOptions, enhanced
from palmgate_plugins.extractors.texture import textured

HEIGHT_PX = 128
SHORTEST_DESCRIPTOR = 1e-6
"""A shorter one describes nothing, and has no direction to keep at unit length."""


class KeypointOptions(EnhanceOptions):
    """The base of a keypoint extractor's options."""

    max_points: int = Field(128, ge=2, le=1000)
    """How many of the strongest points to keep. A match takes its square or cube in time."""


def frame_size(trait: Trait) -> tuple[int, int]:
    """The width and height of the core in which the points lie."""
    width, height = CORE_SIZE_PX[trait]
    return round(width * HEIGHT_PX / height), HEIGHT_PX


class Skin:
    """A crop's core at that size, ready for a detector."""

    def __init__(self, crop: Crop, trait: Trait, options: KeypointOptions) -> None:
        core = crop.core(*frame_size(trait))
        self.image = enhanced(core, options.enhance)
        self._textured = textured(core)
        self._max_points = options.max_points

    def choose(self, points: Floats) -> Image:
        """The row numbers to keep, of rows of x, y that are sorted strongest first."""
        rows, columns = self.image.shape
        x, y = np.clip(np.rint(points), 0, (columns - 1, rows - 1)).astype(np.intp).T
        return np.flatnonzero(self._textured[y, x])[: self._max_points]


def keypoints(points: Floats, descriptors: Floats) -> Arrays:
    """Features of the kind KEYPOINTS, less the points whose descriptor is empty."""
    lengths = np.linalg.norm(descriptors, axis=1)
    kept = lengths > SHORTEST_DESCRIPTOR
    return {
        "points": points[kept].astype(np.float32),
        "descriptors": (descriptors[kept] / lengths[kept, None]).astype(np.float32),
    }
