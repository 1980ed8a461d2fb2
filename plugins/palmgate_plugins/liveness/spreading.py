"""The second gesture: the fingers of an open hand part and come together, in either order."""

from collections import deque
from collections.abc import Sequence
from itertools import compress
from math import inf

from palmgate_plugins.liveness.anchor import Anchor
from palmgate_plugins.liveness.gaps import Gaps
from palmgate_plugins.liveness.ladder import crisp, rungs
from palmgate_plugins.liveness.snapshot import Snapshot
from palmgate_plugins.liveness.strokes import MOST_FRAMES, Stroke, Strokes

LEAST_RUNGS = 5
"""Noise can split one of three photos into two poses."""
ANCHOR_AGE_S = 0.4
"""The skin is taken from within the movement. The latest frame may be a photo fading in."""
LOOK_SPACING_S = 0.2


class Spreading:
    """Notices both strokes by the fingers' edges, and then judges whose they were."""

    def __init__(self) -> None:
        self._strokes = Strokes()
        self._measured: deque[tuple[Snapshot, Gaps]] = deque(maxlen=MOST_FRAMES)
        self._look_at = -inf
        self.ended: set[Stroke] = set()
        """The strokes that the latest frame completed."""

    def add(self, frame: Snapshot, gaps: Gaps) -> Anchor | None:
        """Take in a frame. If the gesture is now proved, its skin."""
        self._measured.append((frame, gaps))
        self.ended = self._strokes.add(gaps, frame.seconds)
        if self._strokes.made != set(Stroke) or frame.seconds < self._look_at:
            return None
        self._look_at = frame.seconds + LOOK_SPACING_S
        return _proved(self._measured)


def _proved(measured: Sequence[tuple[Snapshot, Gaps]]) -> Anchor | None:
    everything = [gaps for _, gaps in measured]
    if rungs(everything) < LEAST_RUNGS:
        return None
    sharp = [frame for frame, _ in compress(measured, crisp(everything))]
    then = sharp[-1].seconds - ANCHOR_AGE_S
    anchor = Anchor.of(*sorted(sharp, key=lambda frame: abs(frame.seconds - then))[:2])
    # Only frames of that skin count, so that one hand can't move for another.
    same = [(frame, gaps) for frame, gaps in measured if anchor.shows(frame)]
    if not same or rungs([gaps for _, gaps in same]) < LEAST_RUNGS:
        return None
    strokes = Strokes()
    for frame, gaps in same:
        strokes.add(gaps, frame.seconds)
        if strokes.made == set(Stroke):
            return anchor
    return None
