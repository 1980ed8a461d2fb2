"""The ways in, as a state machine with no I/O: it takes in what happened and says what to do."""

from dataclasses import dataclass, field
from enum import Enum, auto
from math import ceil, inf
from typing import TypeAlias

from palmgate.attempt import Reading
from palmgate.decision import Outcome
from palmgate.tracker import shows_hand
from palmgate.values import Hint, Sighting
from palmgate_device.door.view import Prompt, Screen
from palmgate_device.hardware.keyboard import CLEAR, ENTER
from palmgate_device.records.credentials import Claim, Credential
from palmgate_device.records.vocabulary import Reason
from palmgate_device.settings import DoorSettings, Mode

MAX_DIGITS = 20
RESULT_S = 2.0
PANEL_ANSWER_S = 4.0
AWAKE_S = 2.0
"""How long a hand-alone door looks for a hand after motion, or after losing one."""
LAMP_FADE_S = 0.7
"""The lamp going out must not count as motion."""
GONE_S = 0.6
"""A hand has left once it has been out of view for so long."""
_REASONS = {
    Outcome.NOT_LIVE: Reason.NOT_LIVE,
    Outcome.AMBIGUOUS: Reason.AMBIGUOUS,
    Outcome.NOT_READY: Reason.NOT_READY,
    Outcome.RETRY: Reason.UNCLEAR,
}


@dataclass(frozen=True)
class LookUp:
    """Find whose card or code this is, if there is one, and how long they must wait."""

    typed: str | None = field(default=None, repr=False)
    kind: Credential | None = None


@dataclass(frozen=True)
class Watch:
    """Start to confirm the claim's hand or, without a claim, anyone's."""

    claim: Claim | None


@dataclass(frozen=True)
class CheckCode:
    claim: Claim
    typed: str = field(repr=False)


@dataclass(frozen=True)
class Admit:
    """They have proved who they are: apply the rules, log the answer, and only then unlock."""

    name: str
    claim: Claim | None
    by_hand: bool


@dataclass(frozen=True)
class Refuse:
    reason: Reason
    claim: Claim | None
    detail: str = ""
    matched: str | None = None
    """Whom a frame matched, in an attempt that went no further."""


Effect: TypeAlias = LookUp | Watch | CheckCode | Admit | Refuse


class Need(Enum):
    """What the flow wants of the camera."""

    NOTHING = auto()
    MOTION = auto()
    HAND = auto()
    DEPARTURE = auto()


@dataclass
class _Attempt:
    asked: LookUp
    claim: Claim | None
    deadline: float
    hand_seen_at: float
    reading: Reading = field(default_factory=Reading)
    saw_joints: bool = False

    @property
    def by_hand(self) -> bool:
        return self.claim is None or not self.claim.needs_code


class Flow:
    """Times are monotonic seconds. The caller carries out each effect, in order, at once."""

    def __init__(self, settings: DoorSettings) -> None:
        self.settings = settings
        self._attempt: _Attempt | None = None
        self._typed, self._typed_at = "", -inf
        self._result: Prompt | None = None
        self._result_hint: Hint | None = None
        self._result_until = self._wake_after = -inf
        self._departure_until = -inf
        self._empty_since = inf

    def key(self, key: str, now: float) -> list[Effect]:
        attempt, typed = self._attempt, self._typed
        if key == CLEAR:
            self._typed = ""
            return [] if typed else self.abandon(now)
        if key == ENTER and typed:
            self._typed = ""
            if attempt and attempt.claim and not attempt.by_hand:
                self._attempt = None
                return [CheckCode(attempt.claim, typed)]
            return self._claimed(LookUp(typed, Credential.CODE), now)
        if len(key) == 1 and key in "0123456789":
            self._typed, self._typed_at, self._result = (typed + key)[:MAX_DIGITS], now, None
            # A hand that types is not being offered.
            return self._end(now) if attempt and attempt.claim is None else []
        return []

    def card(self, number: str, now: float) -> list[Effect]:
        return self._claimed(LookUp(number, Credential.CARD), now)

    def moved(self, now: float) -> list[Effect]:
        return [LookUp()] if self.need(now) is Need.MOTION else []

    def looked_up(
        self, asked: LookUp, claim: Claim | None, wait_s: float, now: float
    ) -> list[Effect]:
        if wait_s > 0:
            self.show(Prompt.WAIT, now, wait_s)
            return [Refuse(Reason.DELAYED, claim)] if claim else []
        self._result = None
        self._attempt = _Attempt(asked, claim, now + self.settings.attempt_seconds, now)
        return [Watch(claim)] if self._attempt.by_hand else []

    def code_checked(self, claim: Claim, right: bool, now: float) -> list[Effect]:
        if right and claim.person:
            return [Admit(claim.person.name, claim, by_hand=False)]
        self.show(Prompt.REFUSED, now)
        return [Refuse(Reason.WRONG_CODE, claim)]

    def read(self, reading: Reading, now: float) -> list[Effect]:
        """Take in what the recogniser made of a frame."""
        if (attempt := self._attempt) is None:
            return []
        attempt.reading = reading
        if isinstance(reading.seen, Sighting) and reading.seen.landmarks is not None:
            attempt.saw_joints = True
        if shows_hand(reading.seen):
            attempt.hand_seen_at = now
        if not reading.final:
            return []
        if reading.decision.accepted and reading.decision.person is not None:
            self._attempt = None
            return [Admit(reading.decision.person, attempt.claim, by_hand=True)]
        return self._end(now, Prompt.REFUSED)

    def saw(self, seen: Sighting | Hint, now: float) -> None:
        """Take in a frame while the flow waits for a hand to leave."""
        self._empty_since = inf if shows_hand(seen) else min(self._empty_since, now)
        if now - self._empty_since >= GONE_S:
            self._departure_until, self._wake_after = -inf, now + self._fade_s()

    def tick(self, now: float) -> list[Effect]:
        if now - self._typed_at >= self.settings.attempt_seconds:
            self._typed = ""
        if now >= self._result_until:
            self._result = None
        if (attempt := self._attempt) is None:
            return []
        walked_off = attempt.claim is None and now - attempt.hand_seen_at >= AWAKE_S
        return self._end(now, Prompt.REFUSED) if walked_off or now >= attempt.deadline else []

    def abandon(self, now: float) -> list[Effect]:
        """End whatever is under way. Frames that were judged still count against the person."""
        self._typed = ""
        return self._end(now)

    def fail(self, reason: Reason, claim: Claim | None, now: float) -> list[Effect]:
        """An error has ended the attempt."""
        claim = claim or (self._attempt.claim if self._attempt else None)
        self._attempt = None
        self.show(Prompt.OUT_OF_SERVICE if reason is Reason.FAULT else Prompt.REFUSED, now)
        return [Refuse(reason, claim)]

    def show(
        self, result: Prompt, now: float, seconds: float = RESULT_S, hint: Hint | None = None
    ) -> None:
        self._result, self._result_until, self._result_hint = result, now + seconds, hint

    def await_departure(self, now: float, seconds: float = inf) -> None:
        """Take no hand by itself until the one in view has left, or the time is up."""
        self._departure_until, self._empty_since = now + seconds, inf

    def panel_answered(self, result: Prompt, now: float) -> None:
        if self._result is Prompt.ASKING_PANEL:
            self.show(result, now)

    def need(self, now: float) -> Need:
        if self._attempt:
            return Need.HAND if self._attempt.by_hand else Need.NOTHING
        if self.settings.mode is not Mode.HAND_ALONE or self._typed:
            return Need.NOTHING
        if now < self._departure_until:
            return Need.DEPARTURE
        # One person's long wait must not keep the next one out.
        busy = self._result not in (None, Prompt.WAIT)
        return Need.NOTHING if busy or now < self._wake_after else Need.MOTION

    def screen(self, now: float, in_service: bool) -> Screen:
        prompt = self._prompt(now, in_service)
        text = prompt.words
        if self._attempt and (hint := _helpful(self._attempt.reading.hint)):
            text = hint.advice
        elif prompt is self._result and self._result_hint:
            text = f"Try again. {self._result_hint.advice}"
        wait = ceil(self._result_until - now) if prompt is Prompt.WAIT else 0
        return Screen(prompt, text, len(self._typed), max(wait, 0))

    def _prompt(self, now: float, in_service: bool) -> Prompt:
        if attempt := self._attempt:
            if asks := attempt.reading.asks:
                return Prompt(asks.value)
            return Prompt.SHOW_HAND if attempt.by_hand else Prompt.ENTER_CODE
        if self._result:
            return self._result
        if not in_service:
            return Prompt.OUT_OF_SERVICE
        if self.need(now) is Need.DEPARTURE:
            return Prompt.TAKE_HAND_AWAY
        return Prompt.READY_FOR_HAND if self.settings.mode is Mode.HAND_ALONE else Prompt.READY

    def _claimed(self, asked: LookUp, now: float) -> list[Effect]:
        if self._attempt and self._attempt.asked == asked:
            return []  # Readers repeat a card that is held to them.
        return [*self.abandon(now), asked]

    def _end(self, now: float, result: Prompt | None = None) -> list[Effect]:
        attempt, self._attempt = self._attempt, None
        if attempt is None:
            return []
        self._wake_after = now + self._fade_s()
        claim, reading = attempt.claim, attempt.reading
        if claim is None and not reading.compared:
            return []  # Something moved, and it was nobody's attempt.
        if result:
            self.show(result, now, hint=_helpful(reading.decision.hint))
        if reading.compared:
            reason = _why_not(reading, claim)
            return [Refuse(reason, claim, _judged_detail(attempt, reason), reading.matched)]
        reason = Reason.NO_HAND if result and attempt.by_hand else Reason.CANCELLED
        return [Refuse(reason, claim, _unjudged_detail(attempt))]

    def _fade_s(self) -> float:
        return 0.0 if self.settings.outputs.lamp is None else LAMP_FADE_S


def _why_not(reading: Reading, claim: Claim | None) -> Reason:
    """For a claim, each of these counts as a failure, so the waits don't tell them apart."""
    if claim and claim.person is None:
        return Reason.UNKNOWN_CREDENTIAL
    if claim and claim.person and not claim.person.hands:
        return Reason.NOT_ENROLLED
    return _REASONS.get(reading.decision.outcome, Reason.NO_MATCH)


def _helpful(hint: Hint | None) -> Hint | None:
    return None if hint is Hint.NO_HAND else hint


def _judged_detail(attempt: _Attempt, reason: Reason) -> str:
    decision = attempt.reading.decision
    blind = reason is Reason.NOT_LIVE and not attempt.saw_joints
    details = (
        blind and "no finger joints were in view, as in a close-up",
        decision.hint and decision.hint.replace("_", " "),
        *decision.remarks,
    )
    return "; ".join(each for each in details if each)


def _unjudged_detail(attempt: _Attempt) -> str:
    if attempt.claim and attempt.claim.person is None:
        return f"unknown {attempt.asked.kind}"
    if not attempt.by_hand:
        return "no code was typed"
    hint = _helpful(attempt.reading.decision.hint)
    return hint.replace("_", " ") if hint else ""
