"""Evidence: how far each patch's fit stands out from the same patch a little out of place.

A correlation alone would not be safe. Blur makes all palms look alike, and so do a deep line, a
stripe or an edge that two crops share. But all of these fit almost as well when they are slid a
little, while the same skin fits in one place only. So each patch is judged against a ring of wrong
shifts, and the score means much the same on any camera.
"""

import math
from collections.abc import Sequence

import numpy as np

from palmgate.values import Floats
from palmgate_plugins.matchers.elastic.mesh import Correlator, Mesh, Nodes

WEIGHED_MAPS = ("coarse", "medium", "fine")
RING_RADII_CELLS = (4, 6)
"""Beyond the ripple that the crease filters leave around a true fit. Alternating between two
radii also catches patterns that repeat, such as the blocks of a JPEG."""
RING_SHIFTS = 16
PATCH_SIGMA_HEIGHTS = 0.085
LEAST_CHANCE = 0.014
"""A floor for the spread of chance correlations, so that an empty map proves nothing."""


class Evidence:
    """Weighs the patches of one map."""

    def __init__(self, mesh: Mesh, size: tuple[int, int]) -> None:
        directions = np.exp(2j * np.pi * np.arange(RING_SHIFTS) / RING_SHIFTS)
        ring = directions * np.resize(RING_RADII_CELLS, RING_SHIFTS)
        self._correlator = Correlator(mesh, size, np.append(0, ring.round()), PATCH_SIGMA_HEIGHTS)

    def weigh(self, probe: Floats, reference: Floats, nodes: Nodes) -> Floats:
        """For each node, its lead over the best wrong shift, in standard deviations of chance."""
        correlations = self._correlator.correlate(probe, reference, nodes)
        fit, wrong = correlations[0], correlations[1:]
        chance = math.sqrt(np.vdot(wrong, wrong) / wrong.size + LEAST_CHANCE**2)
        lead: Floats = np.maximum(fit - wrong.max(axis=0), 0) / chance
        return lead


def total(evidence: Floats, weights: Sequence[Sequence[float]]) -> float:
    """The score for the (maps, nodes) evidence: the best of some weighted sums of the maps.

    It takes the mean over the nodes, since strangers are alike in a few places at most.
    """
    return float((np.array(weights) @ evidence.mean(axis=1)).max())
