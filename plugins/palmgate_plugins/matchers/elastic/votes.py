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

BLOCK_CELLS = 6
"""Small enough to fit still when the skin is somewhat turned or scaled."""
PLACE_CELLS = 2
"""The step between places. Each is three cells wide, so that they overlap and none is missed."""
RIM_PLACES = 1
"""Left out on each side of the probe, where a block would lie far outside."""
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


def blocks(references: NDArray[Any], side: int = BLOCK_CELLS) -> Floats:
    """A stack of maps cut up, as (blocks row by row, references, cells)."""
    count, height, _ = references.shape
    split = references.reshape(count, height // side, side, -1, side)
    return split.transpose(1, 3, 0, 2, 4).astype(np.float32, "C").reshape(-1, count, side**2)


def windows(probe: NDArray[Any]) -> Floats:
    """The block around each cell, as (rows, columns, cells)."""
    pad = BLOCK_CELLS // 2 - RIM_PLACES * PLACE_CELLS
    padded = cv2.copyMakeBorder(probe.astype(np.float32), pad, pad, pad, pad, cv2.BORDER_CONSTANT)
    around = sliding_window_view(padded, (BLOCK_CELLS, BLOCK_CELLS))
    return around.reshape(*around.shape[:2], -1)


def votes(windows: Floats, blocks: Floats) -> NDArray[Any]:
    """The uint8 votes as (places, blocks, references). One more place, the last, is "outside"."""
    count, references, cells = blocks.shape
    products = windows.reshape(-1, cells) @ blocks.reshape(-1, cells).T
    by_row = _best_of_three(products.reshape(*windows.shape[:2], -1))
    fit = _best_of_three(by_row.swapaxes(0, 1)).swapaxes(0, 1).reshape(-1, count * references)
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
    places = np.round((points - (1 + 1j) / 2) / PLACE_CELLS)
    x, y = places.real.astype(int) - RIM_PLACES, places.imag.astype(int) - RIM_PLACES
    columns, rows = (side // PLACE_CELLS - 2 * RIM_PLACES for side in size)
    inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    return np.asarray(np.where(inside, y * columns + x, rows * columns))


def _best_of_three(cells: Floats) -> Floats:
    """From cells to places, along the first axis."""
    best: Floats = np.maximum(cells[:-2:PLACE_CELLS], cells[1:-1:PLACE_CELLS])
    np.maximum(best, cells[2::PLACE_CELLS], out=best)
    return best
