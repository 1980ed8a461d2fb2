"""An attempt: a visit's pictures are tried as its frames arrive, until the answer is sure.

Nothing here reads a clock, a camera or a database, so any sequence of frames can be played:

    attempt = Attempt(gate.pipeline, verifier(gate.recogniser, "ada"), liveness)
    decision = attempt.play(frames).decision
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from math import inf
from time import perf_counter
from typing import TypeAlias

from palmgate.contracts import Finding, Liveness, LivenessCheck, VouchesBack
from palmgate.decision import Decision, Outcome
from palmgate.pipeline import Pipeline, Probe
from palmgate.posture import fingertips_in_view
from palmgate.recogniser import Recogniser
from palmgate.values import Frame, Hint, Sighting
from palmgate.visit import Tell, Visit

MOST_TRIES = 8
"""An attempt ends once so many pictures have failed to match. They share the false-accept rate."""
TRY_SPACING_S = 0.25
"""Lets the stack grow, so that a hand that is still arriving doesn't use up its tries."""
HEEDING_S = 1.0
"""Between the later tries of a poor picture, so that the person has time to act on the hint."""

Match: TypeAlias = Callable[[Probe, str | None], Decision]
"""Judges a probe. Its second argument is whom this hand has matched already, if anyone."""


def verifier(recogniser: Recogniser, name: str, tries: int = MOST_TRIES) -> Match:
    """Is it the person whom the card or code names?"""
    return lambda probe, _: recogniser.verify(name, probe, tries)


def identifier(recogniser: Recogniser, tries: int = MOST_TRIES, wait: bool = False) -> Match:
    """Who is it, and afterwards: is it still them?"""

    def match(probe: Probe, known: str | None) -> Decision:
        if known is None:
            return recogniser.identify(probe, tries, wait)
        return recogniser.verify(known, probe, tries)

    return match


def nobody(probe: Probe, known: str | None) -> Decision:
    """For a code that opens nothing: the attempt runs its usual course, and no hand matches."""
    return Decision(Outcome.NO_MATCH)


@dataclass(frozen=True, eq=False)
class Reading:
    """Where an attempt stands after a frame."""

    decision: Decision = field(default_factory=lambda: Decision(Outcome.RETRY, hint=Hint.NO_HAND))
    """What the answer would be if the attempt ended now."""
    final: bool = False
    seen: Sighting | Hint = Hint.NO_HAND
    """What the finder made of the frame."""
    hint: Hint | None = None
    """What the person should change now."""
    asks: Finding | None = None
    """The movement that the liveness check waits for."""
    matched: str | None = None
    """Whom a picture has matched. Only the decision says that they are there."""
    compared: bool = False
    """Whether any picture was compared with anyone's hand, which makes the attempt a guess."""
    seconds: dict[str, float] = field(default_factory=dict)
    """What each stage took on this frame."""


class Attempt:
    """The caller sets the time limit; any exception denies."""

    def __init__(
        self,
        pipeline: Pipeline,
        match: Match,
        liveness: Liveness | None = None,
        tries: int = MOST_TRIES,
    ) -> None:
        self._tries = tries
        self._visit, self._match, self._liveness = Visit(pipeline), match, liveness
        self._decision: Decision | None = None
        """The best of those made so far."""
        self._best: tuple[Frame | None, Probe] | None = None
        self._doubt: Hint | None = None
        self._final = False
        self._matched: str | None = None
        self._check: LivenessCheck | None = None
        self._followed = False
        """Whether the hand that matched is still being followed."""
        self._vouched: set[float] = set()
        self._asks: Finding | None = None
        self._misses = 0
        self._next_try = -inf

    @property
    def best(self) -> tuple[Frame | None, Probe | Hint]:
        """The picture that came closest, with the frame that was then in view."""
        return self._best or (self._visit.shown, self._visit.advice)

    def play(self, frames: Iterable[Frame], tell: Tell | None = None) -> Reading:
        """Go through a recording, no further than is needed."""
        for frame in frames:
            reading = self.observe(frame)
            if tell:
                tell(reading.hint or reading.asks)
            if reading.final:
                return reading
        if self._misses < self._tries:
            self._try(inf)
        self._final = True
        return self._reading(Hint.NO_HAND)

    def observe(self, frame: Frame) -> Reading:
        """Take in the next frame. Once a reading is final, nothing changes it."""
        seen: Sighting | Hint = Hint.NO_HAND
        self._visit.seconds = {}
        due = frame.seconds >= self._next_try
        if self._misses >= self._tries:
            # It waits for its turn, so that its timing doesn't tell whether a matcher ran.
            self._final |= due
        elif not self._final:
            seen = self._visit.see(frame)
            self._watch(frame, seen)
            if due and not self._final:
                self._try(frame.seconds)
        reading = self._reading(seen)
        if reading.asks and isinstance(seen, Sighting) and not fingertips_in_view(seen, frame):
            return replace(reading, hint=Hint.TOO_NEAR)
        return reading

    def _watch(self, frame: Frame, seen: Sighting | Hint) -> None:
        if self._liveness is None:
            return
        if isinstance(seen, Sighting) and not self._visit.tracker.unbroken:
            self._check, self._followed, self._vouched = self._liveness.begin(), False, set()
        if self._check is None:
            return
        started = perf_counter()
        finding = Finding(self._check.observe(frame.image, seen, frame.seconds))
        self._visit.seconds["liveness"] = perf_counter() - started
        if finding is Finding.REFUSED:
            self._decision, self._final = Decision(Outcome.NOT_LIVE), True
        elif finding is Finding.NO_OBJECTION:
            self._vouched.add(frame.seconds)
        else:
            self._asks = finding
        if isinstance(self._check, VouchesBack):
            self._vouched.update(self._check.vouched)

    def _try(self, seconds: float) -> None:
        """Only a picture that is made of nothing but vouched frames can end in a match."""
        probe = self._visit.picture(self._vouched) if self._vouched else None
        proves = probe is not None or self._liveness is None
        if probe is None and not self._followed:
            probe = self._visit.picture()
        if probe is None:
            return
        known, started = self._matched if self._followed else None, perf_counter()
        decision = self._match(probe, known)
        self._visit.seconds |= {**probe.seconds, "match": perf_counter() - started}
        if decision.accepted and known in (None, decision.person):
            self._matched, self._followed, self._final = decision.person, True, proves
            waiting = replace(decision, outcome=Outcome.NOT_LIVE, person=None)
            self._decision, self._best = decision if proves else waiting, (self._visit.shown, probe)
            return
        # One clear picture of another hand is enough for "no match".
        self._doubt = probe.doubt if self._doubt or not self._misses else None
        self._misses += 1
        heeding = probe.doubt and MOST_TRIES / 2 <= self._misses < self._tries
        beat = self._next_try if seconds < self._next_try + TRY_SPACING_S else seconds
        self._next_try = beat + (HEEDING_S if heeding else TRY_SPACING_S)
        if not self._matched and (self._decision is None or decision.rank >= self._decision.rank):
            self._decision, self._best = decision, (self._visit.shown, probe)

    def _reading(self, seen: Sighting | Hint) -> Reading:
        visit = self._visit
        if self._decision is None:
            decision = Decision(Outcome.RETRY, hint=visit.advice)
        else:
            decision = self._decision.in_doubt(self._doubt)
        asks = self._asks if self._followed and not self._final else None
        # A hand that was asked to close must not be told to open by another voice.
        hint = None if asks and visit.hint is Hint.CLOSED else visit.hint
        hint = hint or (None if self._matched else self._doubt)
        compared = self._decision is not None
        return Reading(
            decision, self._final, seen, hint, asks, self._matched, compared, visit.seconds
        )
