"""Stillness: a match that lies in the same place in both frames may not be of a hand at all.

Marks on a scanner's glass or a sensor stay where they are, and a hand never comes back to within
half a millimetre all over. Such a match is not dropped, since two copies of one photo don't move
either; but they agree far better than a mark lets two different hands agree.
"""

import numpy as np

from palmgate.values import Floats
from palmgate_plugins.extractors.creases import TRIM
from palmgate_plugins.matchers.elastic.mesh import Nodes

STILL_HEIGHTS = 0.009
"""Twice what the mesh wanders by on a pattern that hasn't moved."""
STILL_HANDICAP = 5.0
"""Taken off the score. Marks twice as strong as the skin's own detail reach about this much."""


def is_still(probe: Floats, nodes: Nodes, reference: Floats, rest: Nodes, evidence: Floats) -> bool:
    """Whether most evidence is at nodes that haven't moved, given the corners of both crops."""
    if not len(probe) or not len(reference):
        return False
    (here, _), (there, height) = _in_frame(probe, nodes), _in_frame(reference, rest)
    still = np.abs(here - there) < STILL_HEIGHTS * height
    return bool(evidence[:, still].sum() > evidence.sum() / 2)


def _in_frame(corners: Floats, nodes: Nodes) -> tuple[Nodes, float]:
    """The nodes in the frame's pixels, and the length there of one map height."""
    points = corners[:, 0] + 1j * corners[:, 1]
    unit = (points[3] - points[0]) / 1j * (1 - 2 * TRIM)
    return points.mean() + nodes * unit, float(abs(unit))
