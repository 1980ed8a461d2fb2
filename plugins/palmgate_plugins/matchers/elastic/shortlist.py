"""Shortlist: three sieves over the sketches, each dearer and finer than the one before.

A sketch is the middle of the outline map, followed by the whole coarse map. All outlines are
correlated rigidly with the probe's at a few shifts, the best of them in many more poses, and the
best of those go to the pose vote.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from palmgate.values import Arrays, Floats
from palmgate_plugins.extractors.creases import WASHED
from palmgate_plugins.matchers.elastic.mesh import lattice
from palmgate_plugins.matchers.elastic.pose import PoseVote

BORDER_CELLS = 2
"""Left off the outline in a sketch, since a shifted probe would not cover it."""
OUTLINE_LENGTH_LEVELS = 400
"""Every outline is scaled to this length, so that a loud one has no advantage."""
ROWS_AT_ONCE = 512
"""Few enough to stay in the processor's cache."""
VOTED_ROWS = 64
FEWEST_ROWS, MOST_ROWS = 3, 32
RIVAL_SUPPORT = 10.0
"""Rows with this much support are kept up to MOST_ROWS, so that the best don't hide a rival."""


@dataclass(frozen=True)
class View:
    """The probe's outline, turned and scaled, at every shift within a radius."""

    radius_cells: float
    degrees: float = 0
    scale: float = 1
    offset_cells: float = 0
    """Added to both directions, to reach the shifts between whole cells."""


SIEVES = (
    (1024, (View(3.1),)),
    (
        VOTED_ROWS,
        (
            View(5.5),
            View(3.2, offset_cells=0.5),
            View(3.2, degrees=-7),
            View(3.2, degrees=7),
            View(3.2, scale=0.9),
            View(3.2, scale=1.11),
        ),
    ),
)
"""How many rows each rigid sieve keeps, and the views that it tries."""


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
    for kept, views in SIEVES:
        if len(rows) > kept:
            poses = np.vstack([_shifted(probe["outline"], view) for view in views])
            best = np.sort(np.argpartition(-_likeness(poses, outlines), kept)[:kept])
            rows, outlines = rows[best], outlines[best]
    support, _ = vote.best(coarse, vote.blocks(coarse_maps[rows].reshape(-1, *coarse.shape)))
    rivals = np.count_nonzero(support >= RIVAL_SUPPORT)
    # Under grime the coarse map may favour nobody, and only a full match can tell.
    lost = not rivals and WASHED["fine"] in probe
    count = MOST_ROWS if lost else np.clip(rivals, FEWEST_ROWS, MOST_ROWS)
    return rows[np.argsort(-support, kind="stable")[:count]]


def _shifted(outline: NDArray[Any], view: View) -> Floats:
    """One row for each shift, laid out like the outline in a sketch."""
    height, width = outline.shape
    reach = int(view.radius_cells)
    pad = reach - BORDER_CELLS
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), view.degrees, view.scale)
    turn[:, 2] = turn[:, 2] + pad + view.offset_cells
    size = width + 2 * pad, height + 2 * pad
    seen = cv2.warpAffine(outline.astype(np.float32), turn, size, flags=cv2.INTER_CUBIC)
    windows = sliding_window_view(seen, (height - 2 * BORDER_CELLS, width - 2 * BORDER_CELLS))
    offsets = np.arange(-reach, reach + 1)
    near = np.abs(lattice(offsets, offsets)) <= view.radius_cells
    shifted: Floats = windows.reshape(len(near), -1)[near]
    return shifted


def _likeness(poses: Floats, outlines: NDArray[Any]) -> Floats:
    """Each outline's best correlation with any of the probe's poses."""
    # Converting rows that lie far apart is slower than copying them together first.
    starts = range(0, len(outlines), ROWS_AT_ONCE)
    batches = (outlines[at : at + ROWS_AT_ONCE].copy() for at in starts)
    return np.concatenate([(poses @ batch.astype(np.float32).T).max(axis=0) for batch in batches])
