"""The `finger-motion` check: one tracked hand must open or close, or spread its fingers."""

from collections import deque
from collections.abc import Collection

from palmgate.contracts import Finding
from palmgate.plugin import Kind, Options, Plugin, hookimpl
from palmgate.values import Floats, Hint, Image, Sighting
from palmgate_plugins.liveness.anchor import Anchor
from palmgate_plugins.liveness.fist import Fist
from palmgate_plugins.liveness.gaps import measure
from palmgate_plugins.liveness.prompts import Prompts
from palmgate_plugins.liveness.snapshot import Snapshot, is_hand
from palmgate_plugins.liveness.spreading import Spreading

LONGEST_LAPSE_S = 0.6
"""How long the hand may go unseen before all that it did is forgotten."""
MOST_FRAMES = 150
"""How far back a gesture is sought, and frames are vouched for."""
MOST_VOUCHED = 1000


class FingerMotionCheck:
    """Watches one visit. Whatever breaks the track makes it start again."""

    def __init__(self) -> None:
        self._prompts = Prompts()
        self._start_again()

    def _start_again(self) -> None:
        self._frames: deque[Snapshot] = deque(maxlen=MOST_FRAMES)
        self._fist, self._spreading = Fist(), Spreading()
        self._anchor: Anchor | None = None
        self._vouched: dict[float, None] = {}
        """A set that knows which is oldest."""

    @property
    def vouched(self) -> Collection[float]:
        """The times of the open frames that show the skin that moved."""
        return self._vouched.keys()

    def observe(self, frame: Image, sighting: Sighting | Hint, seconds: float) -> Finding:
        """NO_OBJECTION holds for this frame alone: it shows the very skin that moved."""
        if isinstance(sighting, Hint):
            return self._prompts.asked
        lapse = seconds - self._frames[-1].seconds if self._frames else LONGEST_LAPSE_S
        if not sighting.tracked or not 0 < lapse <= LONGEST_LAPSE_S:
            self._start_again()
        if sighting.landmarks is None or not is_hand(sighting.landmarks):
            return self._prompts.asked
        latest = Snapshot(frame, sighting.landmarks, sighting.crops, seconds)
        self._frames.append(latest)
        if self._vouch(latest):
            # This skin has nothing left to prove, so its next movements need no judging.
            self._fist = Fist()
        elif anchor := self._watch(frame, sighting, sighting.landmarks):
            self._anchor, self._fist, self._spreading = anchor, Fist(), Spreading()
            for earlier in self._frames:
                self._vouch(earlier)
        return Finding.NO_OBJECTION if seconds in self._vouched else self._prompts.asked

    def _watch(self, frame: Image, sighting: Sighting, landmarks: Floats) -> Anchor | None:
        """The skin of a gesture that the latest frame proves."""
        latest = self._frames[-1]
        gaps = measure(frame, landmarks) if latest.is_open else None
        spread = self._spreading.add(latest, gaps) if gaps else None
        # Only knuckles come as named parts, and a fist hides them.
        if any(crop.part for crop in sighting.crops):
            self._prompts.lead_spreading(latest, gaps, self._spreading.ended)
            return spread
        self._prompts.lead_fist(latest)
        return spread or self._fist.add(self._frames)

    def _vouch(self, frame: Snapshot) -> bool:
        if not (self._anchor and frame.is_open and self._anchor.shows(frame)):
            return False
        self._vouched[frame.seconds] = None
        if len(self._vouched) > MOST_VOUCHED:
            del self._vouched[next(iter(self._vouched))]
        return True


class FingerMotion:
    """Starts a check for each visit."""

    def begin(self) -> FingerMotionCheck:
        """Start watching a new visit."""
        return FingerMotionCheck()


def _create(options: Options) -> FingerMotion:
    return FingerMotion()


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the check."""
    summary = "The person opens or closes their hand, or spreads their fingers"
    return Plugin(Kind.LIVENESS, "finger-motion", summary, _create)
