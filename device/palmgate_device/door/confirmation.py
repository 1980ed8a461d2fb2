"""Confirming a hand, frame by frame: it matches, it moves as a living one does, it matches again.

Nothing here reads a clock, a camera or a database, so any sequence of frames can be played:

    confirmation = Confirmation(gate.pipeline, verifier(gate.recogniser, "ada"), liveness)
    for number, frame in enumerate(frames):
        if confirmation.observe(frame, number / 15).verdict is not Verdict.PENDING:
            break
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from math import inf
from time import perf_counter
from typing import TypeAlias

from palmgate.contracts import Finding, Liveness, LivenessCheck
from palmgate.decision import Decision, Outcome
from palmgate.pipeline import Pipeline, Probe
from palmgate.recogniser import Recogniser
from palmgate.values import Hint, Image, Sighting

MOST_MISSES = 8
"""An attempt ends once so many frames have failed to match. They share the false-accept rate."""
MISS_SPACING_S = 0.25
"""Neighbouring frames are much alike, and a hand that is still arriving would use up its tries."""
LONGEST_LAPSE_S = 0.5
"""How long a hand may go unseen and still be followed."""

Match: TypeAlias = Callable[[Probe, str | None], Decision]
"""Judges a probe. Its second argument is whom this hand has matched already, if anyone."""


def verifier(recogniser: Recogniser, name: str) -> Match:
    """Is it the person whom the card or code names?"""
    return lambda probe, _: recogniser.verify(name, probe, MOST_MISSES)


def identifier(recogniser: Recogniser) -> Match:
    """Who is it, and afterwards: is it still them?"""

    def match(probe: Probe, known: str | None) -> Decision:
        if known is None:
            return recogniser.identify(probe, MOST_MISSES, wait=False)
        return recogniser.verify(known, probe, MOST_MISSES)

    return match


def nobody(probe: Probe, known: str | None) -> Decision:
    """For a code that opens nothing: the attempt runs its usual course, and no hand matches."""
    return Decision(Outcome.NO_MATCH)


class Verdict(StrEnum):
    PENDING = "pending"
    CONFIRMED = "confirmed"
    NO_MATCH = "no_match"
    NOT_LIVE = "not_live"


@dataclass(frozen=True, eq=False)
class Reading:
    """Where the confirmation stands after a frame."""

    verdict: Verdict = Verdict.PENDING
    seen: Sighting | Hint = Hint.NO_HAND
    person: str | None = None
    """Whom a frame of this attempt has matched. Only CONFIRMED says that they are there."""
    asks: Finding | None = None
    """The movement that the liveness check waits for."""
    outcome: Outcome | None = None
    """Of the last frame that was judged."""
    seconds: dict[str, float] = field(default_factory=dict)
    """What each stage took on this frame."""


def shows_hand(seen: Sighting | Hint) -> bool:
    """Whether there is a hand, usable or not. Darkness and glare may hide an empty scene."""
    return seen not in (Hint.NO_HAND, Hint.TOO_DARK, Hint.TOO_BRIGHT)


class Tracker:
    """Follows one hand from frame to frame, across a bad frame or two."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._finder = pipeline.finder
        self._last: Sighting | None = None
        self._seen_at = -inf
        self.unbroken = False
        """Whether the latest sighting is of the same hand as the one before."""

    def find(self, frame: Image, seconds: float) -> Sighting | Hint:
        previous = self._last if 0 <= seconds - self._seen_at <= LONGEST_LAPSE_S else None
        seen = self._finder.find(frame, previous)
        if isinstance(seen, Sighting):
            self.unbroken = previous is not None and seen.tracked
            self._last, self._seen_at = seen, seconds
        return seen


class Confirmation:
    """One attempt's look at a hand. The caller sets the time limit; any exception denies."""

    def __init__(self, pipeline: Pipeline, match: Match, liveness: Liveness | None) -> None:
        self._pipeline, self._match, self._liveness = pipeline, match, liveness
        self._tracker = Tracker(pipeline)
        self._verdict = Verdict.PENDING
        self._person: str | None = None
        self._check: LivenessCheck | None = None
        """Exists only while the hand that matched is being followed."""
        self._asks: Finding | None = None
        self._outcome: Outcome | None = None
        self._misses = 0
        self._next_try = -inf
        self._seconds: dict[str, float] = {}

    def observe(self, frame: Image, seconds: float) -> Reading:
        """Take in the next frame, with its time on a monotonic clock. A verdict is final."""
        seen: Sighting | Hint = Hint.NO_HAND
        self._seconds = {}
        if self._misses >= MOST_MISSES:
            # It waits for its turn, so that its timing doesn't tell whether a matcher ran.
            if seconds >= self._next_try:
                self._verdict = Verdict.NO_MATCH
        elif self._verdict is Verdict.PENDING:
            seen = self._advance(frame, seconds)
        asks = self._asks if self._check else None
        return Reading(self._verdict, seen, self._person, asks, self._outcome, self._seconds)

    def _advance(self, frame: Image, seconds: float) -> Sighting | Hint:
        started = perf_counter()
        seen = self._tracker.find(frame, seconds)
        self._seconds["find"] = perf_counter() - started
        if isinstance(seen, Sighting) and not self._tracker.unbroken:
            self._check = None
        moved = self._check is not None and self._watch(self._check, frame, seen, seconds)
        wanted = self._check is None or moved
        if isinstance(seen, Hint) or not wanted or seconds < self._next_try:
            return seen
        probe = self._pipeline.describe(seen)
        if isinstance(probe, Hint):
            return probe
        if not self._matches(probe, self._person if moved else None, seconds):
            return seen
        if moved or self._liveness is None:
            self._verdict = Verdict.CONFIRMED
        else:
            # The check starts here, so that no movement from before the match counts.
            self._check, self._asks = self._liveness.begin(), Finding.OPEN_FINGERS
            self._watch(self._check, frame, seen, seconds)
        return seen

    def _watch(
        self, check: LivenessCheck, frame: Image, seen: Sighting | Hint, seconds: float
    ) -> bool:
        """Whether the check vouches for this very frame."""
        started = perf_counter()
        finding = Finding(check.observe(frame, seen, seconds))
        self._seconds["liveness"] = perf_counter() - started
        if finding is Finding.REFUSED:
            self._verdict = Verdict.NOT_LIVE
        elif finding is not Finding.NO_OBJECTION:
            self._asks = finding
        return finding is Finding.NO_OBJECTION

    def _matches(self, probe: Probe, known: str | None, seconds: float) -> bool:
        started = perf_counter()
        decision = self._match(probe, known)
        self._seconds |= {"extract": probe.seconds["extract"], "match": perf_counter() - started}
        self._outcome = decision.outcome
        if decision.accepted and known in (None, decision.person):
            self._person = decision.person
            return True
        self._misses += 1
        on_beat = seconds < self._next_try + MISS_SPACING_S
        self._next_try = (self._next_try if on_beat else seconds) + MISS_SPACING_S
        return False
