"""Pose: the shift, turn and scale for which the blocks of the coarse map cast the most votes.

This is a generalised Hough transform. It costs little for many references at once, and most
strangers get so few votes that they need no closer look. Points are complex, x + iy.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from palmgate.values import Floats
from palmgate_plugins.matchers.elastic import votes
from palmgate_plugins.matchers.elastic.mesh import lattice
from palmgate_plugins.matchers.elastic.votes import BLOCK_CELLS, CHANCE_VOTES, PLACE_CELLS

REFERENCES_AT_ONCE = 16
"""Few enough for the correlations to stay in the processor's cache."""

Poses: TypeAlias = NDArray[Any]
"""Complex pairs of turn and shift: a reference's node lies at node * turn + shift in the probe."""


@dataclass(frozen=True)
class Search:
    """The poses that are tried. Bending makes up for what lies between them."""

    reach_places: tuple[int, int]
    """How far the probe may lie to either side, in x and in y."""
    turns_degrees: tuple[float, ...]
    scales: tuple[float, ...]


def turns_and_shifts(
    degrees: tuple[float, ...], scales: tuple[float, ...], shifts: NDArray[Any]
) -> list[NDArray[Any]]:
    """Every combination, as complex turns and their shifts."""
    turns = np.outer(np.exp(1j * np.radians(degrees)), scales)
    return [grid.ravel() for grid in np.meshgrid(turns, shifts)]


class PoseVote:
    """Finds the best pose of each reference in a probe."""

    def __init__(self, size: tuple[int, int], search: Search) -> None:
        width, height = size
        reached = lattice(*(np.arange(-reach, reach + 1) for reach in search.reach_places))
        turns, shifts = turns_and_shifts(search.turns_degrees, search.scales, reached * PLACE_CELLS)
        self._poses = np.column_stack([turns, shifts / height]).astype(np.complex64)

        middle = complex(width - 1, height - 1) / 2
        corners = lattice(np.arange(0, width, BLOCK_CELLS), np.arange(0, height, BLOCK_CELLS))
        centres = corners[:, None] + (1 + 1j) * (BLOCK_CELLS - 1) / 2
        places = votes.place_numbers((centres - middle) * turns + shifts + middle, size)
        # For each block and pose, the row of the flattened votes that counts.
        self._rows = places * len(centres) + np.arange(len(centres))[:, None]

    def blocks(self, references: NDArray[Any]) -> list[Floats]:
        """A stack of coarse maps, cut up in batches for any number of probes."""
        starts = range(0, len(references), REFERENCES_AT_ONCE)
        return [votes.blocks(references[at : at + REFERENCES_AT_ONCE]) for at in starts]

    def best(self, probe: NDArray[Any], batches: list[Floats]) -> tuple[Floats, Poses]:
        """Each reference's support and its best pose.

        Support is that pose's votes beyond chance, over the root of the number of blocks.
        """
        windows = votes.windows(probe)
        most, winners = [], []
        for blocks in batches:
            count = blocks.shape[1]
            cast = votes.votes(windows, blocks).reshape(-1, count)
            # Rows of 4 or 8 bytes are gathered several times faster than rows of 3.
            cast = cv2.copyMakeBorder(cast, 0, 0, 0, -count % 4, cv2.BORDER_CONSTANT)
            totals = cast.take(self._rows, axis=0).sum(axis=0, dtype=np.uint16).T[:count].copy()
            most.append(totals.max(axis=1))
            winners.append(totals.argmax(axis=1))
        voters = len(self._rows)
        support = (np.concatenate(most) / CHANCE_VOTES - voters) / np.sqrt(voters)
        return support, self._poses[np.concatenate(winners)]
