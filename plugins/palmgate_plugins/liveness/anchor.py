"""The frame that stands for the skin that moved. Others are vouched for by their likeness to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from palmgate_plugins.liveness.imitation import roughly
from palmgate_plugins.liveness.region import Region
from palmgate_plugins.liveness.snapshot import Snapshot

LEAST_LIKENESS = 0.5
LEAST_SHARE = 0.65
"""Of the likeness that this skin has to itself in this camera. A photo fading in takes it down."""
REST_S = 0.18
MOST_CHANGE_AT_REST = 0.15
"""The error with which one frame of a resting palm fakes another."""


@dataclass(frozen=True)
class Anchor:
    """An open hand's frame, and how alike another must be."""

    frame: Snapshot
    least_likeness: float

    @classmethod
    def of(cls, frame: Snapshot, twin: Snapshot) -> Self:
        """The twin is a frame shortly before or after."""
        return cls(frame, max(LEAST_LIKENESS, LEAST_SHARE * frame.skin.likeness(twin.skin)))

    @classmethod
    def at_rest(cls, frames: Sequence[Snapshot]) -> Self | None:
        """The first of the frames, in the order given, at which the palm keeps its look.

        A frame from the middle of a fade is like two hands at once, but it is never at rest.
        """
        tried = None
        for number, frame in enumerate(frames):
            if tried and abs(frame.seconds - tried.seconds) < REST_S / 2:
                continue
            tried = frame
            later = (each for each in frames[number:] if abs(each.seconds - frame.seconds) > REST_S)
            twin = next(later, None)
            if twin and roughly(Region.palm(frame), [twin]).error <= MOST_CHANGE_AT_REST:
                return cls.of(frame, twin)
        return None

    def shows(self, frame: Snapshot) -> bool:
        """Whether the frame shows the same skin."""
        return self.frame.skin.likeness(frame.skin) >= self.least_likeness
