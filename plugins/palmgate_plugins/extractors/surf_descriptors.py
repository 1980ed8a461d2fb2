"""SURF's orientation and its 64-value descriptor, both made of Haar wavelet responses.

After Bay, Ess, Tuytelaars and Van Gool, "Speeded-Up Robust Features" (2008), section 4.
Lengths here are in units of each point's scale. Places and responses are complex: x + iy.
"""

import cv2
import numpy as np

from palmgate.values import Floats, Image

DISC_RADIUS = 6
DISC_SIGMA = 2.0
DISC_WAVELET = 4
DIRECTIONS = 72
WINDOW_DIRECTIONS = 12
"""The sliding window spans 60 degrees."""

CELLS = 4
SAMPLES_PER_CELL = 5
SQUARE_SIGMA = 3.3
SQUARE_WAVELET = 2


def _grid(side: int) -> Floats:
    steps = np.arange(side) - (side - 1) / 2
    return np.asarray(steps + 1j * steps[:, None], np.complex64).ravel()


def _gaussian(places: Floats, sigma: float) -> Floats:
    return np.asarray(np.exp(-(np.abs(places) ** 2) / (2 * sigma**2)), np.float32)


_DISC = _grid(2 * DISC_RADIUS + 1)
_DISC = _DISC[np.abs(_DISC) <= DISC_RADIUS]
_SQUARE = _grid(CELLS * SAMPLES_PER_CELL)
_TURNS = np.arange(DIRECTIONS)
_WINDOWS = ((_TURNS[:, None] - _TURNS) % DIRECTIONS < WINDOW_DIRECTIONS).astype(np.float64)
_CELL_OF_STEP = np.repeat(np.eye(CELLS, dtype=np.float32), SAMPLES_PER_CELL, axis=0)
_POOL = np.kron(_CELL_OF_STEP, _CELL_OF_STEP) * _gaussian(_SQUARE, SQUARE_SIGMA)[:, None]
"""(samples, cells): each sample's weight in its cell's sum."""


def orientations(image: Image, points: Floats) -> Floats:
    """For rows of x, y and scale: the dominant gradient's angle in radians, from x towards y."""
    responses = _haar(image, points, _DISC, DISC_WAVELET) * _gaussian(_DISC, DISC_SIGMA)
    direction = np.rint(np.angle(responses) * (DIRECTIONS / (2 * np.pi))).astype(int) % DIRECTIONS
    rows = np.arange(len(points))
    bins = (direction + DIRECTIONS * rows[:, None]).ravel()
    x, y = (
        np.bincount(bins, part.ravel(), DIRECTIONS * len(rows)).reshape(-1, DIRECTIONS) @ _WINDOWS
        for part in (responses.real, responses.imag)
    )
    longest = (x**2 + y**2).argmax(axis=1)
    return np.asarray(np.arctan2(y[rows, longest], x[rows, longest]))


def descriptors(image: Image, points: Floats, angles: Floats) -> Floats:
    """For each of 4x4 cells, row by row, the sums of dx, dy, |dx| and |dy|. Not normalised."""
    turn = np.exp(1j * angles).astype(np.complex64)[:, None]
    responses = _haar(image, points, _SQUARE * turn, SQUARE_WAVELET) * turn.conj()
    dx, dy = responses.real.copy(), responses.imag.copy()
    sums = np.stack([part @ _POOL for part in (dx, dy, np.abs(dx), np.abs(dy))], axis=2)
    return sums.reshape(len(points), 4 * CELLS**2)


def _haar(image: Image, points: Floats, offsets: Floats, width: int) -> Floats:
    """(points, offsets) responses of wavelets of this width. They are 0 beyond the image."""
    rows, columns = image.shape
    sums = cv2.integral(image).ravel()
    x, y, scale = points[:, :3].astype(np.float32).T[:, :, None]
    half = np.maximum(1, np.rint(scale * width / 2)).astype(np.intp)
    # A wavelet's centre is a corner between pixels, which is how the integral image counts.
    column = np.rint(x + 0.5 + scale * offsets.real).astype(np.intp)
    row = np.rint(y + 0.5 + scale * offsets.imag).astype(np.intp)
    inside = (column >= half) & (column <= columns - half) & (row >= half) & (row <= rows - half)
    centre = row * (columns + 1) + column

    def corner(right: int, down: int) -> Image:
        return np.asarray(sums.take(centre + half * (down * (columns + 1) + right), mode="clip"))

    falling, rising = corner(1, 1) + corner(-1, -1), corner(1, -1) + corner(-1, 1)
    dx = falling - rising + 2 * (corner(-1, 1) - corner(-1, -1) - corner(0, 1) + corner(0, -1))
    dy = falling - rising + 2 * (corner(1, -1) - corner(-1, -1) - corner(1, 0) + corner(-1, 0))
    responses = np.empty(centre.shape, np.complex64)
    responses.real, responses.imag = dx * inside, dy * inside
    return responses
