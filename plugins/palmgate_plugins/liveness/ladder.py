"""Counts the poses through which fingers have spread. Three photos give three.

Spreading moves a finger by less than its width, which a fade can fake well enough for
`poses.py`. But the gaps are measured finely, and a fade's edges are faint.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from palmgate_plugins.liveness.gaps import Gaps
from palmgate_plugins.liveness.strokes import LEAST_GAPS, WIDTH_PLAY

LEAST_RUNG = np.log([1.08, 1.025])
"""The factor by which a gap must grow from one pose to the next, as seen and as modelled."""
LEAST_CRISPNESS = 0.8
"""As a share of the best among poses that are no wider. Edges fade as fingers near each other."""
SAME_SPREAD = 1.05


def crisp(frames: Sequence[Gaps]) -> NDArray[np.bool_]:
    """Which frames are neither blurred nor from a fade."""
    levels = np.array([each.crispness for each in frames])
    spreads = np.nan_to_num([each.modelled for each in frames]).sum(axis=1)
    best = np.where(spreads <= SAME_SPREAD * spreads[:, None], levels, 0).max(axis=1)
    return np.asarray(levels >= LEAST_CRISPNESS * best)


def rungs(frames: Sequence[Gaps]) -> int:
    """The most frames that can be ordered so that the same gaps grow from each to the next."""
    widths = np.nan_to_num([each.widths for each in frames])
    usual = np.median(widths, axis=0)
    plain = crisp(frames)[:, None] & (abs(widths - usual) < WIDTH_PLAY * usual)
    logs = np.log([[each.seen, each.modelled] for each in frames]).transpose(2, 0, 1)
    logs[~(plain[:, 1:] & plain[:, :-1]).T] = np.nan
    wider = [(gap[:, None] - gap >= LEAST_RUNG).all(axis=2) for gap in logs]
    return max(_longest_chain(np.all(some, axis=0)) for some in combinations(wider, LEAST_GAPS))


def _longest_chain(wider: NDArray[np.bool_]) -> int:
    """Given whether each frame is wider than each other."""
    length, reached = 0, np.ones(len(wider), bool)
    while reached.any():
        length, reached = length + 1, np.asarray(wider[:, reached].any(axis=1))
    return length
