"""Pose: the shift, turn and scale for which the blocks of the coarse map cast the most votes.

This is a generalised Hough transform. It costs little for many references at once,
and most strangers get so few votes that they need no closer look. Points are complex, x + iy.
"""

from collections.abc import Sequence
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

Batches: TypeAlias = list[Floats]


@dataclass(frozen=True)
class Search:
    """One family of poses."""

    size_cells: tuple[int, int]
    """The width and height of the middle part of the reference that votes."""
    reach_places: tuple[int, int]
    """How far the probe may lie to either side, in x and in y."""
    turns_degrees: tuple[float, ...] = (0,)
    scales: tuple[float, ...] = (1,)
    zoom: float = 1
    """How much larger the probe is taken to be. Blocks bear a scale near 1 only, and no more."""


class PoseVote:
    """Finds the best pose of each reference in a probe."""

    def __init__(self, size: tuple[int, int], searches: Sequence[Search]) -> None:
        self._ballots = [_Ballot(size, search) for search in searches]

    def blocks(self, references: NDArray[Any]) -> list[Batches]:
        """A stack of coarse maps, made ready for any number of probes."""
        return [ballot.blocks(references) for ballot in self._ballots]

    def best(self, probe: NDArray[Any], blocks: list[Batches]) -> tuple[Floats, Poses]:
        """Each reference's support, and the pose that has it. See `_Ballot.count`."""
        results = [one.count(probe, own) for one, own in zip(self._ballots, blocks, strict=True)]
        support, poses = (np.array(part) for part in zip(*results, strict=True))
        return support.max(axis=0), poses[support.argmax(axis=0), np.arange(poses.shape[1])]


class _Ballot:
    """Counts the votes for one family of poses."""

    def __init__(self, size: tuple[int, int], search: Search) -> None:
        self._size = width, height = search.size_cells
        left, top = (size[0] - width) // 2, (size[1] - height) // 2
        self._middle_part = np.s_[:, top : top + height, left : left + width]
        middle = complex(width - 1, height - 1) / 2
        corner = complex(size[0] - 1, size[1] - 1) / 2 - middle * search.zoom
        self._view = np.array([[search.zoom, 0, corner.real], [0, search.zoom, corner.imag]])

        turns = np.outer(np.exp(1j * np.radians(search.turns_degrees)), search.scales).ravel()
        reached = lattice(*(np.arange(-reach, reach + 1) for reach in search.reach_places))
        # Half a cell more puts each block of the plain pose in the middle of a place.
        shifts = reached * PLACE_CELLS + (1 + 1j) / 2
        turns, shifts = (grid.ravel() for grid in np.meshgrid(turns, shifts))
        poses = np.column_stack([turns, shifts / size[1]]) * search.zoom
        self._poses = poses.astype(np.complex64)

        corners = lattice(np.arange(0, width, BLOCK_CELLS), np.arange(0, height, BLOCK_CELLS))
        centres = corners[:, None] + (1 + 1j) * (BLOCK_CELLS - 1) / 2 - middle
        place = votes.place_numbers(centres * turns + shifts + middle, self._size)
        # For each block and pose, the row of the flattened votes that counts.
        self._rows = place * len(centres) + np.arange(len(centres))[:, None]

    def blocks(self, references: NDArray[Any]) -> Batches:
        parts = references[self._middle_part]
        starts = range(0, len(parts), REFERENCES_AT_ONCE)
        return [votes.blocks(parts[at : at + REFERENCES_AT_ONCE]) for at in starts]

    def count(self, probe: NDArray[Any], batches: Batches) -> tuple[Floats, Poses]:
        """The best poses' support: their votes beyond chance, by the root of the block count."""
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        view = cv2.warpAffine(probe.astype(np.float32), self._view, self._size, flags=flags)
        windows = votes.windows(np.rint(view))
        most, winners = [], []
        for blocks in batches:
            cast = votes.votes(windows, blocks).reshape(-1, blocks.shape[1])
            totals = cast.take(self._rows, axis=0).sum(axis=0, dtype=np.uint16).T.copy()
            most.append(totals.max(axis=1))
            winners.append(totals.argmax(axis=1))
        voters = len(self._rows)
        support = (np.concatenate(most) / CHANCE_VOTES - voters) / np.sqrt(voters)
        return support, self._poses[np.concatenate(winners)]
