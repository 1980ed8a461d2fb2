"""Following one hand from frame to frame."""

from math import inf

from palmgate.contracts import RoiFinder
from palmgate.values import Frame, Hint, Sighting

LONGEST_LAPSE_S = 0.5
"""How long a hand may go unseen and still be followed."""


def shows_hand(seen: Sighting | Hint) -> bool:
    """Whether there is a hand, usable or not. Darkness and glare may hide an empty scene."""
    return seen not in (Hint.NO_HAND, Hint.TOO_DARK, Hint.TOO_BRIGHT)


class Tracker:
    """Follows a hand across a bad frame or two."""

    def __init__(self, finder: RoiFinder) -> None:
        self._finder = finder
        self._last: Sighting | None = None
        self._seen_at = -inf
        self.unbroken = False
        """Whether the latest sighting is of the same hand as the one before."""

    def find(self, frame: Frame) -> Sighting | Hint:
        previous = self._last if 0 <= frame.seconds - self._seen_at <= LONGEST_LAPSE_S else None
        seen = self._finder.find(frame.image, previous)
        if isinstance(seen, Sighting):
            self.unbroken = previous is not None and seen.tracked
            self._last, self._seen_at = seen, frame.seconds
        return seen
