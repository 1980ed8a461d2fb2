"""Pose: blocks of the reference's coarse map vote for a shift, a turn and a scale.

This is a generalised Hough transform (Ballard, 1981) on correlations. It costs one matrix product
for many references, and most strangers get so few votes that they need no closer look.

Every sum here is of whole numbers that float32 holds exactly, so no result depends on the order
in which a matrix product adds, and so none depends on the batch.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from palmgate.values import Floats
from palmgate_plugins.extractors.creases import LEVELS_PER_UNIT
from palmgate_plugins.matchers.elastic.mesh import lattice

BLOCK_CELLS = 8
SLACK_CELLS = 2
"""A block votes with its best correlation in a square of this side, which is also the step."""
CORRELATION_STEPS = 24
"""What a correlation of 1 is rounded to. Cubed and summed over a map, it stays exact."""
CHANCE_VOTES = 8
"""What a block gives to the average place. One that fits everywhere gives no more anywhere."""
BEST_FIT_STEPS = 36
"""A block that is louder than usual can correlate beyond 1, and is capped here."""
LEAST_MEAN_CUBE = 20
"""In cubed steps: keeps a nearly empty block from making much of nothing."""
REFERENCES_AT_ONCE = 16
"""Few enough for the correlations to stay in the processor's cache."""


@dataclass(frozen=True)
class Search:
    """The poses that are tried."""

    reach_steps: tuple[int, int]
    """How many steps of SLACK_CELLS the probe may lie to either side, in x and in y."""
    turns_degrees: tuple[float, ...]
    scales: tuple[float, ...]


class PoseVote:
    """Finds the best pose of each reference in a probe. Points are complex: x + iy."""

    def __init__(self, size: tuple[int, int], search: Search) -> None:
        width, height = size
        self._grid = height // SLACK_CELLS, width // SLACK_CELLS
        middle = complex(width - 1, height - 1) / 2
        lefts, tops = (np.arange(0, side, BLOCK_CELLS) for side in size)
        centres = lattice(lefts, tops) + (1 + 1j) * (BLOCK_CELLS - 1) / 2 - middle

        turns = np.outer(np.exp(1j * np.radians(search.turns_degrees)), search.scales).ravel()
        steps = lattice(*(np.arange(-reach, reach + 1) for reach in search.reach_steps))
        shifts = steps * SLACK_CELLS + (1 + 1j) / 2
        self._turns = np.repeat(turns, len(shifts))
        self._shifts = np.tile(shifts, len(turns)) / height

        places = (centres[:, None] * self._turns + self._shifts * height + middle) / SLACK_CELLS
        x, y = np.rint(places.real).astype(int), np.rint(places.imag).astype(int)
        rows, columns = self._grid
        inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
        place = np.where(inside, y * columns + x, rows * columns)
        # For each block and pose, the row of `_votes` to count; the last place is "outside".
        self._ballot = place * len(centres) + np.arange(len(centres))[:, None]

    def blocks(self, references: NDArray[Any]) -> list[Floats]:
        """A stack of coarse maps cut into blocks, in batches of (blocks, references, cells)."""
        count, height, _ = references.shape
        split = references.reshape(count, height // BLOCK_CELLS, BLOCK_CELLS, -1, BLOCK_CELLS)
        blocks = split.transpose(1, 3, 0, 2, 4).reshape(len(self._ballot), count, -1)
        starts = range(0, count, REFERENCES_AT_ONCE)
        return [blocks[:, at : at + REFERENCES_AT_ONCE].astype(np.float32, "C") for at in starts]

    def best(self, probe: NDArray[Any], batches: list[Floats]) -> tuple[Floats, NDArray[Any]]:
        """For each reference, its best pose's votes as a multiple of chance, and that pose."""
        windows = self._windows(probe)
        support, poses = [], []
        for blocks in batches:
            counted = self._votes(windows, blocks).take(self._ballot, axis=0)
            totals = counted.sum(axis=0, dtype=np.uint16).T.copy()
            support.append(totals.max(axis=1))
            poses.append(totals.argmax(axis=1))
        return np.concatenate(support) / (CHANCE_VOTES * len(self._ballot)), np.concatenate(poses)

    def moved(self, points: NDArray[Any], pose: int) -> NDArray[Any]:
        """Where a pose puts the reference's points, in map heights from the map's middle."""
        moved: NDArray[Any] = points * self._turns[pose] + self._shifts[pose]
        return moved

    def _windows(self, probe: NDArray[Any]) -> Floats:
        """The block around every cell, ordered so that those which share a vote lie far apart."""
        half = BLOCK_CELLS // 2
        padded = cv2.copyMakeBorder(
            probe.astype(np.float32), half, half - 1, half, half - 1, cv2.BORDER_CONSTANT
        )
        rows, columns = self._grid
        windows = sliding_window_view(padded, (BLOCK_CELLS, BLOCK_CELLS))
        split = windows.reshape(rows, SLACK_CELLS, columns, SLACK_CELLS, BLOCK_CELLS, BLOCK_CELLS)
        return split.transpose(1, 3, 0, 2, 4, 5).reshape(-1, BLOCK_CELLS**2)

    def _votes(self, windows: Floats, blocks: Floats) -> NDArray[Any]:
        """One row for each place and block, and one column for each reference."""
        count, references, cells = blocks.shape
        products = windows @ blocks.reshape(-1, cells).T
        fit = products.reshape(SLACK_CELLS**2, -1, count * references).max(axis=0)
        fit *= CORRELATION_STEPS / (cells * LEVELS_PER_UNIT**2)
        np.rint(fit.clip(0, BEST_FIT_STEPS, out=fit), out=fit)
        fit *= fit * fit
        fit *= CHANCE_VOTES / (fit.mean(axis=0) + LEAST_MEAN_CUBE)
        votes = np.zeros((len(fit) + 1, count * references), np.uint8)
        cv2.convertScaleAbs(fit, votes[:-1])
        return votes.reshape(-1, references)
