"""Crease fields: how strongly the skin is creased at each place, in each of six directions."""

import cv2
import numpy as np

from palmgate.plugin import Kind, Options, Plugin, hookimpl
from palmgate.values import Arrays, Crop, Trait

CREASES = "creases"
ORIENTATIONS = 6
SIZE_PX = {Trait.PALM: (128, 128), Trait.KNUCKLE: (176, 88)}
CELL_PX = 4


class Creases:
    """Describes a crop by whitened Gabor responses."""

    kind = CREASES

    def __init__(self, options: Options, trait: Trait) -> None:
        self._size = SIZE_PX[trait]
        angles = np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS
        kernels = [cv2.getGaborKernel((17, 17), 2.5, a, 9, 0.5, 0, cv2.CV_32F) for a in angles]
        self._kernels = [kernel - kernel.mean() for kernel in kernels]

    def extract(self, crop: Crop) -> Arrays:
        """The field of the crop's core."""
        light = np.log(crop.core(*self._size).astype(np.float32) + 4)
        field = np.dstack([cv2.filter2D(light, -1, kernel) for kernel in self._kernels])
        field = field[CELL_PX // 2 :: CELL_PX, CELL_PX // 2 :: CELL_PX]
        field /= np.sqrt(cv2.GaussianBlur(field * field, (0, 0), 9 / CELL_PX)) + 1e-3
        return {"field": np.rint(127 * np.tanh(field)).astype(np.int8)}


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the extractor."""
    return Plugin(Kind.EXTRACTOR, "creases", "Dense fields of crease directions", Creases)
