"""Finds strokes: fingers that part or come together, by way of the poses between."""

from collections import deque
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from palmgate.values import Floats
from palmgate_plugins.liveness.gaps import Gaps

LEAST_GAPS = 2
"""A pleat in a print can swallow one gap, so this many of the three must move at once."""
LEAST_TRAVEL = np.log([1.25, 1.13])
"""The factor by which two fingers must part, as seen and as modelled. The model understates it."""
LARGEST_STEP = 0.6
"""The share of a stroke that may pass between two frames. A change of photos takes all of it."""
LARGEST_SETBACK = np.log(1.08)
"""How far the fingers may fall back during a stroke."""
WIDTH_PLAY = np.log(1.4)
"""Edges that make a finger wider or narrower than this belong to something else."""
LONGEST_S = 2.5
MOST_FRAMES = 150


class Stroke(IntEnum):
    """Which way the gaps change."""

    OPENING = 1
    CLOSING = -1


class Strokes:
    """The recent gaps of one hand, and the strokes that it has made."""

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=MOST_FRAMES)
        self._logs: deque[Floats] = deque(maxlen=MOST_FRAMES)
        self.made: set[Stroke] = set()

    def add(self, gaps: Gaps, seconds: float) -> set[Stroke]:
        """Take in a frame, and return the strokes that end with it."""
        self._times.appendleft(seconds)
        self._logs.appendleft(np.log([gaps.seen, gaps.modelled, gaps.widths[:-1], gaps.widths[1:]]))
        recent = np.array(self._logs)[seconds - np.array(self._times) <= LONGEST_S]
        changes = (recent[0] - recent).transpose(2, 0, 1)
        ended = {stroke for stroke in Stroke if _is_stroke(stroke.value * changes)}
        self.made |= ended
        return ended


def _is_stroke(changes: Floats) -> bool:
    """Whether enough gaps have widened since one and the same earlier frame."""
    return bool((np.sum([_widened(gap) for gap in changes], axis=0) >= LEAST_GAPS).any())


def _widened(changes: Floats) -> NDArray[np.bool_]:
    """For each frame, newest first: has the gap grown steadily since, by both measures?

    A row holds the changes since that frame: seen, modelled, and the two fingers' widths.
    """
    usable = (abs(changes[:, 2:]) < WIDTH_PLAY).all(axis=1) & np.isfinite(changes).all(axis=1)
    travel = changes[usable, :2]
    step = np.maximum.accumulate(np.diff(travel, axis=0, prepend=0))
    setback = np.maximum.accumulate(np.maximum.accumulate(travel) - travel)
    steady = (step <= LARGEST_STEP * travel) & (setback <= LARGEST_SETBACK)
    widened = np.zeros(len(changes), bool)
    widened[usable] = (steady & (travel >= LEAST_TRAVEL)).all(axis=1)
    return widened
