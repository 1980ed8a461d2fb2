"""The first gesture: one movement between a fist and an open hand, in either direction."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from palmgate_plugins.liveness.anchor import Anchor
from palmgate_plugins.liveness.moved_skin import has_moved
from palmgate_plugins.liveness.poses import shows_enough_poses
from palmgate_plugins.liveness.snapshot import Snapshot

CLOSED = 1.1
"""The openness below which the fingertips are over the palm."""
LONGEST_S = 3.0
CLOSED_MARGIN_S, OPEN_MARGIN_S = 0.8, 1.3
"""Frames this long beyond each end count too: fingers start early and settle late."""
LOOK_SPACING_S = 0.24
"""Judging a movement is costly, so it is done only this often while the fingers settle."""


@dataclass(frozen=True)
class Movement:
    """From the last frame at one end to the first at the other."""

    closed_at: float
    open_at: float

    def past_open_s(self, seconds: float) -> float:
        """How far beyond the open end this time is. Towards the fist it is negative."""
        return (seconds - self.open_at) * (1 if self.open_at > self.closed_at else -1)

    def includes(self, seconds: float) -> bool:
        """Whether a frame of this time counts."""
        least = self.past_open_s(self.closed_at) - CLOSED_MARGIN_S
        return least <= self.past_open_s(seconds) <= OPEN_MARGIN_S


class Fist:
    """Notices the movement by the landmarks, and then judges it by the pictures."""

    def __init__(self) -> None:
        self._end: Snapshot | None = None
        """The latest frame that was open or closed."""
        self._movement: Movement | None = None
        self._look_at = -inf

    def add(self, frames: Sequence[Snapshot]) -> Anchor | None:
        """Take in the last of the recent frames. If the gesture is now proved, its skin."""
        latest, now = frames[-1], frames[-1].seconds
        if latest.is_open or latest.openness < CLOSED:
            end, self._end = self._end, latest
            if end and end.is_open != latest.is_open and now - end.seconds <= LONGEST_S:
                closed, opened = (end, latest) if latest.is_open else (latest, end)
                self._movement = Movement(closed.seconds, opened.seconds)
        if not self._movement or not self._movement.includes(now) or now < self._look_at:
            return None
        self._look_at = now + LOOK_SPACING_S
        return _proved(self._movement, frames)


def _proved(movement: Movement, recent: Sequence[Snapshot]) -> Anchor | None:
    frames = [each for each in recent if movement.includes(each.seconds)]
    frames.sort(key=lambda each: abs(each.seconds - movement.open_at))
    beyond = (each for each in frames if movement.past_open_s(each.seconds) >= 0)
    anchor = Anchor.at_rest([each for each in beyond if each.is_open])
    if anchor is None:
        return None
    shown = anchor.frame
    fist = min(frames, key=lambda each: each.openness)
    # A fist hides the top of the palm. A card over a photo's fingers leaves it as it was.
    if anchor.shows(fist):
        return None
    if not any(has_moved(shown, each) for each in frames):
        return None
    return anchor if shows_enough_poses(frames, [shown, fist]) else None
