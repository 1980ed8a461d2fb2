"""Shortlist: two sieves over the sketches, the second dearer and finer than the first.

A sketch is the middle of the outline map, followed by the whole coarse map. All outlines are
correlated rigidly with the probe's at some shifts, and the best of them go to the pose vote.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from palmgate.values import Arrays, Floats
from palmgate_plugins.matchers.elastic.mesh import lattice
from palmgate_plugins.matchers.elastic.pose import PoseVote

BORDER_CELLS = 2
"""Left off the outline in a sketch, since a shifted probe would not cover it."""
OUTLINE_LENGTH_LEVELS = 400
"""Every outline is scaled to this length, so that a loud one has no advantage."""
REACH_CELLS = 6
FEWEST_SHIFTS, MOST_SHIFTS = 37, 113
"""Discs with a radius of about 3 and of 6 cells."""
CORRELATIONS = 200_000
"""Sketches times shifts. A small gallery has time to try shifts that a large one has not."""
ROWS_AT_ONCE = 256
"""Few enough to stay in the processor's cache."""
VOTED_ROWS = 96
FEWEST_ROWS, MOST_ROWS = 3, 32
RIVAL_SUPPORT = 10.0
"""Rows with this much support are all kept, so that a rival is never hidden."""


def sketch(maps: Arrays) -> NDArray[Any]:
    """What stays in memory of one sample."""
    middle = maps["outline"][BORDER_CELLS:-BORDER_CELLS, BORDER_CELLS:-BORDER_CELLS].astype(float)
    outline = np.rint(middle * OUTLINE_LENGTH_LEVELS / (np.linalg.norm(middle) + 1)).clip(-127, 127)
    return np.append(outline.astype(np.int8), maps["coarse"]).view(np.uint8)


def shortlist(vote: PoseVote, probe: Arrays, sketches: NDArray[Any]) -> NDArray[Any]:
    """The rows that are worth a full match, best first."""
    rows = np.arange(len(sketches))
    if not len(rows):
        return rows
    coarse = probe["coarse"]
    outlines, coarse_maps = np.hsplit(sketches.view(np.int8), [-coarse.size])
    if len(rows) > VOTED_ROWS:
        likeness = _likeness(probe["outline"], outlines)
        rows = np.sort(np.argpartition(-likeness, VOTED_ROWS)[:VOTED_ROWS])
    support, _ = vote.best(coarse, vote.blocks(coarse_maps[rows].reshape(-1, *coarse.shape)))
    count = np.clip(np.count_nonzero(support >= RIVAL_SUPPORT), FEWEST_ROWS, MOST_ROWS)
    return rows[np.argsort(-support, kind="stable")[:count]]


def _likeness(probe: NDArray[Any], outlines: NDArray[Any]) -> Floats:
    """Each outline's best correlation with the probe's, over the nearest shifts."""
    offsets = np.arange(-REACH_CELLS, REACH_CELLS + 1)
    count = np.clip(CORRELATIONS // len(outlines), FEWEST_SHIFTS, MOST_SHIFTS)
    nearest = np.argsort(np.abs(lattice(offsets, offsets)), kind="stable")[:count]
    padded = np.pad(probe.astype(np.float32), REACH_CELLS - BORDER_CELLS)
    windows = sliding_window_view(padded, np.subtract(probe.shape, 2 * BORDER_CELLS))
    shifted = windows.reshape(len(offsets) ** 2, -1)[nearest]
    batches = (outlines[at : at + ROWS_AT_ONCE] for at in range(0, len(outlines), ROWS_AT_ONCE))
    return np.concatenate([(shifted @ batch.astype(np.float32).T).max(axis=0) for batch in batches])
