"""Circular local binary patterns (equation 1 of the knuckle paper), and the uniform ones."""

import math

import numpy as np

from palmgate.values import Floats, Image

OFFSET_DECIMALS = 5
"""Rounding puts the neighbours on the axes exactly on a pixel."""


def codes(image: Floats, neighbours: int, radius: float) -> Image:
    """LBP(P, R) of every pixel. Bit 0 is to the right, and the bits go anticlockwise."""
    centre = image.astype(np.float32)
    rows, columns = centre.shape
    border = math.ceil(radius) + 1
    padded = np.pad(centre, border, mode="reflect")

    def rise(down: int, right: int) -> Floats:
        top, left = border + down, border + right
        return np.asarray(padded[top : top + rows, left : left + columns] - centre)

    pattern = np.zeros(centre.shape, np.uint16)
    for bit in range(neighbours):
        angle = 2 * math.pi * bit / neighbours
        # Interpolating differences, not levels, keeps a tie exact.
        difference = sum(
            row_weight * column_weight * rise(down, right)
            for down, row_weight in _pixels_around(-radius * math.sin(angle))
            for right, column_weight in _pixels_around(radius * math.cos(angle))
        )
        pattern |= np.asarray(difference >= 0, np.uint16) << bit
    return pattern


def uniform_bins(neighbours: int) -> Image:
    """Each code's bin: its own if it has at most two 0/1 changes, else the last, shared one."""
    bits = (np.arange(2**neighbours)[:, None] >> np.arange(neighbours)) & 1
    uniform = (bits != np.roll(bits, 1, axis=1)).sum(axis=1) <= 2
    return np.asarray(np.where(uniform, np.cumsum(uniform) - 1, uniform.sum()))


def _pixels_around(offset: float) -> list[tuple[int, float]]:
    whole, share = divmod(round(offset, OFFSET_DECIMALS), 1)
    return [(int(whole), 1 - share), (int(whole) + 1, share)] if share else [(int(whole), 1.0)]
