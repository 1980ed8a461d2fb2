"""Votes: how well each block of a reference fits at each place in a probe.

Every sum here is of whole numbers that float32 holds exactly. So no result depends on the order
in which a matrix product adds, and none depends on the other references in the batch.
"""

from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from palmgate.values import Floats
from palmgate_plugins.extractors.creases import LEVELS_PER_UNIT

BLOCK_CELLS = 8
PLACE_CELLS = 2
"""A place is a square of this side, in which a block votes with its best correlation."""
RIM_PLACES = 1
"""Left out on each side of the probe, where a block would lie nearly half outside."""
CORRELATION_STEPS = 24
"""What a correlation of 1 is rounded to. Cubed and summed over a map, it stays exact."""
BEST_FIT_STEPS = 36
"""A block that is louder than usual can correlate beyond 1, and is capped here."""
LEAST_MEAN_CUBE = 20
"""In cubed steps: keeps a nearly empty block from making much of nothing."""
CHANCE_VOTES = 8
"""What a block gives to the average place. One that fits everywhere gives no more anywhere."""
OUTSIDE_VOTES = 12
"""For a block that falls outside the probe, so that crops that overlap in part keep a chance."""


def blocks(references: NDArray[Any]) -> Floats:
    """A stack of maps cut up, as (blocks row by row, references, cells)."""
    count, height, _ = references.shape
    split = references.reshape(count, height // BLOCK_CELLS, BLOCK_CELLS, -1, BLOCK_CELLS)
    return split.transpose(1, 3, 0, 2, 4).astype(np.float32, "C").reshape(-1, count, BLOCK_CELLS**2)


def windows(probe: Floats) -> Floats:
    """The block around each cell, as (cells of a place, places row by row, cells)."""
    pad = BLOCK_CELLS // 2 - RIM_PLACES * PLACE_CELLS
    padded = cv2.copyMakeBorder(probe, pad, pad - 1, pad, pad - 1, cv2.BORDER_CONSTANT)
    around = sliding_window_view(padded, (BLOCK_CELLS, BLOCK_CELLS))
    split = around.reshape(
        len(around) // PLACE_CELLS, PLACE_CELLS, -1, PLACE_CELLS, BLOCK_CELLS, BLOCK_CELLS
    )
    return split.transpose(1, 3, 0, 2, 4, 5).reshape(PLACE_CELLS**2, -1, BLOCK_CELLS**2)


def votes(windows: Floats, blocks: Floats) -> NDArray[Any]:
    """The uint8 votes as (places, blocks, references). One more place, the last, is "outside"."""
    count, references, cells = blocks.shape
    products = windows.reshape(-1, cells) @ blocks.reshape(-1, cells).T
    fit = products.reshape(len(windows), -1, count * references).max(axis=0)
    fit *= CORRELATION_STEPS / (cells * LEVELS_PER_UNIT**2)
    np.rint(fit.clip(0, BEST_FIT_STEPS, out=fit), out=fit)
    # Cubing lets one good fit outvote several middling ones.
    fit *= fit * fit
    fit *= CHANCE_VOTES / (fit.mean(axis=0) + LEAST_MEAN_CUBE)
    cast = np.full((len(fit) + 1, count * references), OUTSIDE_VOTES, np.uint8)
    cv2.convertScaleAbs(fit, cast[:-1])
    return cast.reshape(-1, count, references)


def place_numbers(points: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    """The place in which each block centre lies, given as x + iy in the cells of a probe."""
    places = np.round(points / PLACE_CELLS)
    x, y = places.real.astype(int) - RIM_PLACES, places.imag.astype(int) - RIM_PLACES
    columns, rows = (side // PLACE_CELLS - 2 * RIM_PLACES for side in size)
    inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    return np.where(inside, y * columns + x, rows * columns)
