"""Near pose: the pose from the fine map alone, for skin whose coarse map is lost under grime.

The fine map tolerates less turning than the coarse one and costs more to search, so this looks
only near where the ROI finder put the crop. Points are complex, x + iy.
"""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from palmgate.values import Floats
from palmgate_plugins.matchers.elastic.mesh import lattice
from palmgate_plugins.matchers.elastic.pose import REFERENCES_AT_ONCE, Poses, turns_and_shifts
from palmgate_plugins.matchers.elastic.votes import blocks

BLOCK_CELLS = 16
"""Large, since only a part of each block shows clean skin."""
REACH_CELLS = 12
"""How far a block may lie from its own place."""
SHIFT_CELLS = 8
TURNS_DEGREES = (-8, -4, 0, 4, 8)
SCALES = (0.87, 0.93, 1, 1.07, 1.15)
_PLACES = 2 * REACH_CELLS + 1


class NearPose:
    """Finds the best pose of each reference in a probe."""

    def __init__(self, size: tuple[int, int]) -> None:
        steps = np.arange(-SHIFT_CELLS, SHIFT_CELLS + 1)
        turns, shifts = turns_and_shifts(TURNS_DEGREES, SCALES, lattice(steps, steps))
        self._poses = np.column_stack([turns, shifts / size[1]]).astype(np.complex64)
        centres = lattice(*(np.arange(BLOCK_CELLS - side, side, 2 * BLOCK_CELLS) for side in size))
        moves = np.round(centres[:, None] / 2 * (turns - 1) + shifts)
        x, y = ((part + REACH_CELLS).clip(0, _PLACES - 1) for part in (moves.real, moves.imag))
        # For each block and pose, the row of the flattened fits that counts.
        self._rows = ((np.arange(len(centres))[:, None] * _PLACES + y) * _PLACES + x).astype(int)

    def best(self, probe: NDArray[Any], references: Sequence[NDArray[Any]]) -> tuple[Floats, Poses]:
        """Each reference's support, in standard deviations of chance, and its best pose."""
        padded = np.pad(probe.astype(np.float32), REACH_CELLS)
        around = sliding_window_view(padded, (BLOCK_CELLS + 2 * REACH_CELLS,) * 2)
        windows = sliding_window_view(
            around[::BLOCK_CELLS, ::BLOCK_CELLS], (BLOCK_CELLS, BLOCK_CELLS), axis=(2, 3)
        ).reshape(len(self._rows), _PLACES**2, -1)
        totals = []
        for start in range(0, len(references), REFERENCES_AT_ONCE):
            cut = blocks(np.array(references[start : start + REFERENCES_AT_ONCE]), BLOCK_CELLS)
            # The sums are of whole numbers that float32 holds exactly, so no batch changes them.
            products = cut @ windows.transpose(0, 2, 1)
            totals += [self._best(products[:, number].copy()) for number in range(cut.shape[1])]
        support, winners = zip(*totals, strict=True)
        return np.array(support), self._poses[list(winners)]

    def _best(self, products: Floats) -> tuple[float, int]:
        products /= products.std(axis=1, keepdims=True) + 1
        # A block may lie one cell from where the pose puts it.
        fits = cv2.dilate(products.clip(0).reshape(-1, _PLACES), np.ones((3, 3), np.uint8))
        totals = fits.take(self._rows).sum(axis=0)
        voters, (mean, spread) = len(self._rows), cv2.meanStdDev(fits)
        lead = (totals.max() - voters * mean.item()) / (np.sqrt(voters) * spread.item() + 1e-6)
        return float(lead), int(totals.argmax())
