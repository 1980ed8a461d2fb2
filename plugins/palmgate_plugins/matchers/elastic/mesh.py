"""Mesh: a grid of nodes on the reference, and the probe as it looks once they are placed in it.

Nodes are complex, x + iy, in map heights from the map's middle, so they serve every scale.
"""

from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from palmgate.values import Floats
from palmgate_plugins.extractors.creases import LEVELS_PER_UNIT

Nodes: TypeAlias = NDArray[Any]
"""One complex64 position for each node, row by row."""


def lattice(xs: NDArray[Any], ys: NDArray[Any]) -> NDArray[Any]:
    """Every x + iy, row by row."""
    points: NDArray[Any] = (xs + 1j * ys[:, None]).ravel()
    return points


class Mesh:
    """The nodes at rest: evenly spread over the reference, from edge to edge."""

    def __init__(self, size: tuple[int, int], nodes: tuple[int, int]) -> None:
        width, height = size
        self.xs = np.linspace(-0.5, 0.5, nodes[0]) * width / height
        self.ys = np.linspace(-0.5, 0.5, nodes[1])
        self.rest: Nodes = lattice(self.xs, self.ys).astype(np.complex64)


class Correlator:
    """Correlates two maps of one size around each node, at a fixed list of extra shifts."""

    def __init__(
        self, mesh: Mesh, size: tuple[int, int], shifts: NDArray[Any], patch_sigma: float
    ) -> None:
        """`shifts` are complex whole numbers of cells; `patch_sigma` is in map heights."""
        width, height = size
        self._height = height
        self._pad = pad = int(max(np.abs(shifts.real).max(), np.abs(shifts.imag).max()))
        self._stride = width + 2 * pad
        self._starts = ((shifts.imag + pad) * self._stride + shifts.real + pad).astype(int)
        self._middle = np.complex64(complex(width - 1, height - 1) / 2)
        xs, ys = mesh.xs * height + self._middle.real, mesh.ys * height + self._middle.imag
        self._spread_x = _interpolation(xs, np.arange(-pad, width + pad)).T.copy()
        # One row more than the shifts need, since the last one's run ends in the padding.
        self._spread_y = _interpolation(ys, np.arange(-pad, height + pad + 1))
        sigma = patch_sigma * height
        self._pool_x = np.pad(_gaussian_rows(xs, width, sigma), ((0, 0), (0, 2 * pad))).T.copy()
        self._pool_y = _gaussian_rows(ys, height, sigma) / LEVELS_PER_UNIT**2

    def correlate(self, probe: Floats, reference: Floats, nodes: Nodes) -> Floats:
        """The (shifts, nodes) correlations, near 1 for equal maps and less at the edge."""
        cells = (nodes * self._height + self._middle).reshape(-1, len(self._spread_x))
        x, y = self._spread_y @ np.array([cells.real, cells.imag]) @ self._spread_x
        warped = cv2.remap(probe, x, y, cv2.INTER_LINEAR).ravel()
        # With both maps padded to one width, a shifted map is one unbroken run of memory.
        padded = cv2.copyMakeBorder(reference, 0, 0, 0, 2 * self._pad, cv2.BORDER_CONSTANT).ravel()
        shape = (len(warped) - len(padded), len(padded))
        runs: Floats = np.ndarray(shape, warped.dtype, warped, strides=warped.strides * 2)
        products = runs[self._starts]
        products *= padded
        pooled = self._pool_y @ products.reshape(-1, self._height, self._stride)
        correlations: Floats = pooled.reshape(-1, self._stride) @ self._pool_x
        return correlations.reshape(len(self._starts), -1)


def _gaussian_rows(centres: Floats, length: int, sigma: float) -> Floats:
    """A Gaussian around each centre, so that one matrix product blurs a whole stack of maps."""
    distance = np.abs(centres[:, None] - np.arange(length)) / sigma
    # Cutting the tails off keeps denormal numbers, which are slow, out of the products.
    weights = np.where(distance < 4, np.exp(-0.5 * distance**2), 0)
    rows: Floats = (weights / (sigma * np.sqrt(2 * np.pi))).astype(np.float32)
    return rows


def _interpolation(knots: Floats, at: Floats) -> Floats:
    """The matrix that joins values at even knots by straight lines, and extends the outer ones."""
    position = (at - knots[0]) / (knots[1] - knots[0])
    before = np.clip(np.floor(position), 0, len(knots) - 2).astype(int)
    share, picks = (position - before)[:, None], np.eye(len(knots))
    weights: Floats = (1 - share) * picks[before] + share * picks[before + 1]
    return weights.astype(np.float32)
