"""Bend: each node moves to where its patch fits best, while the mesh stays smooth like skin.

A node on a plain line can't tell where along the line it belongs. So each takes the mean of its
possible shifts, weighted by fit and by nearness to what its neighbours suggest (mean-field
annealing), and Gaussian-process regression turns these into one smooth movement.
"""

from dataclasses import dataclass

import numpy as np

from palmgate.values import Floats
from palmgate_plugins.matchers.elastic.mesh import Correlator, Mesh, Nodes, lattice

TRUST = 35.0
"""The log-odds that a shift gains for each unit of correlation."""
LEEWAY_CELLS = (2.0, 1.2, 0.7)
"""How far a node may stray from its neighbours' suggestion, in each round."""
SHIFT_VARIANCE = 100.0
AFFINE_VARIANCE = 120.0
BEND_VARIANCE = 0.5
"""These three are relative to the variance of one node's error. Only bending is costly."""
BEND_LENGTH_HEIGHTS = 0.27


@dataclass(frozen=True)
class Step:
    """One pass over one map."""

    map_name: str
    reach_cells: int
    patch_sigma_heights: float


class Bend:
    """Carries out one step."""

    def __init__(self, mesh: Mesh, size: tuple[int, int], step: Step) -> None:
        offsets = np.arange(-step.reach_cells, step.reach_cells + 1)
        shifts = lattice(offsets, offsets)
        self.map_name = step.map_name
        self._height = size[1]
        self._correlator = Correlator(mesh, size, shifts, step.patch_sigma_heights)
        pairs = np.column_stack([shifts.real, shifts.imag]).astype(np.float32)
        self._shifts_and_ones = np.column_stack([pairs, np.ones(len(pairs), np.float32)])
        # Minus half the squared distance between shift and move, less what all shifts share.
        half_squares = (pairs**2).sum(axis=1, keepdims=True) / 2
        self._rounds = [(pairs / leeway**2, half_squares / leeway**2) for leeway in LEEWAY_CELLS]
        self._smooth = _smoother(mesh.rest)

    def apply(self, probe: Floats, reference: Floats, nodes: Nodes) -> Nodes:
        """The nodes, moved to better places in the probe."""
        fit = TRUST * self._correlator.correlate(probe, reference, nodes)
        moves = np.zeros((len(nodes), 2), np.float32)
        for pull, cost in self._rounds:
            odds = pull @ moves.T
            odds += fit
            odds -= cost
            odds -= odds.max(axis=0)
            # One product gives each node's weighted shifts and the sum of its weights.
            sums = np.exp(odds, out=odds).T @ self._shifts_and_ones
            moves = self._smooth @ (sums[:, :2] / sums[:, 2:])
        moved: Nodes = nodes + moves.view(np.complex64).ravel() / self._height
        return moved


def _smoother(rest: Nodes) -> Floats:
    """The matrix that gives a Gaussian process's posterior mean, K (K + I)^-1, at the nodes."""
    points = rest.astype(complex)
    affine = SHIFT_VARIANCE + AFFINE_VARIANCE * np.outer(points, points.conj()).real
    distance = np.abs(points[:, None] - points) / BEND_LENGTH_HEIGHTS
    covariance = affine + BEND_VARIANCE * np.exp(-0.5 * distance**2)
    return np.linalg.solve(covariance + np.eye(len(points)), covariance).astype(np.float32)
