"""Finds strokes in the measured gaps: fingers that part or come together, by way of poses between."""

from collections import deque

import numpy as np

from palmgate_plugins.liveness.gaps import Gaps

LEAST_GAPS = 2
"""A pleat in a print can swallow one gap, so at least this many of the three must move at once."""
LEAST_TRAVEL = 0.35
"""How much a gap must change, in finger widths."""
LARGEST_STEP = 0.7
"""The share of a stroke that may happen between two frames. A change of photos takes all of it."""
LARGEST_SETBACK = 0.1
"""How far a gap may fall back during a stroke, in finger widths."""
WIDTH_PLAY = 1.3
"""The factor by which a finger's width may vary. Edges that vary more are something else's."""
LONGEST_S = 2.5
MOST_FRAMES = 150


class Strokes:
    """The recent gaps of one hand."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, Gaps]] = deque(maxlen=MOST_FRAMES)
        self.opened = self.closed = False

    def add(self, gaps: Gaps, seconds: float) -> None:
        """Take in a frame, and note any stroke that ends with it."""
        self._recent.append((seconds, gaps))
        while seconds - self._recent[0][0] > LONGEST_S:
            self._recent.popleft()
        back = [each for _, each in reversed(self._recent)]
        widths = np.array([each.widths for each in back])
        steady = abs(np.log(widths / gaps.widths)) < np.log(WIDTH_PLAY)
        usable = steady[:, 1:] & steady[:, :-1]
        both = np.array([(each.seen, each.modelled) for each in back])
        for sign in (1, -1):
            moved = np.zeros(usable.shape, bool)
            for gap in range(3):
                rows = np.flatnonzero(usable[:, gap])
                if len(rows) < 3 or rows[0]:
                    continue
                travel = sign * (both[0, :, gap] - both[rows, :, gap])
                steps = np.maximum.accumulate(np.diff(travel, axis=0, prepend=0))
                setback = np.maximum.accumulate(np.maximum.accumulate(travel) - travel)
                good = (travel >= LEAST_TRAVEL) & (steps <= LARGEST_STEP * travel)
                moved[rows, gap] = (good & (setback <= LARGEST_SETBACK)).all(axis=1)
            if (moved.sum(axis=1) >= LEAST_GAPS).any():
                self.opened |= sign > 0
                self.closed |= sign < 0
