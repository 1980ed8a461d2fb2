"""Carries out the flow's effects. This is the only place where a person's attempt unlocks."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from palmgate.attempt import Attempt, identifier, nobody, verifier
from palmgate.errors import UnknownPersonError
from palmgate.tracker import Tracker
from palmgate.values import Frame, Hint, Sighting
from palmgate_device.door.bridge import Panel
from palmgate_device.door.desk import Desk
from palmgate_device.door.flow import (
    PANEL_ANSWER_S,
    Admit,
    CheckCode,
    Effect,
    Flow,
    LookUp,
    Need,
    Refuse,
    Watch,
)
from palmgate_device.door.guard import Guard
from palmgate_device.door.motion import MotionSensor
from palmgate_device.door.view import Part, Prompt
from palmgate_device.records.credentials import Claim
from palmgate_device.records.vocabulary import Event, Reason

LINGER_S = 5.0
"""How long a hand that was let in may stay in view without starting another attempt."""


@dataclass
class _Eyes:
    """What follows frames from one to the next."""

    motion: MotionSensor
    attempt: Attempt | None = None
    tracker: Tracker | None = None


class Entrance:
    """Feeds the flow with look-ups, frames and answers. Any error ends the attempt and denies."""

    def __init__(self, flow: Flow, desk: Desk, guard: Guard, now: Callable[[], float]) -> None:
        self._flow, self._desk, self._guard, self._now = flow, desk, guard, now
        self._eyes = _Eyes(MotionSensor())
        self.panel: Panel | None = None
        self.on_timing: Callable[[Mapping[str, float]], None] = lambda _: None

    @property
    def can_see(self) -> bool:
        return self._desk.recognition is not None and Part.CAMERA not in self._desk.faults

    def carry_out(self, effects: Iterable[Effect]) -> None:
        for effect in effects:
            try:
                following = self._carry_out(effect)
            except Exception as error:
                following = self._failed(error, getattr(effect, "claim", None))
            self.carry_out(following)

    def see(self, frame: Frame) -> Sighting | Hint | None:
        """Give a frame to whatever the flow needs it for. Say what it shows, if that was asked."""
        try:
            effects, seen = self._see(frame)
        except Exception as error:
            effects, seen = self._failed(error, None), None
        self.carry_out(effects)
        return seen

    def _see(self, frame: Frame) -> tuple[list[Effect], Sighting | Hint | None]:
        flow, eyes, need = self._flow, self._eyes, self._flow.need(self._now())
        if need is Need.HAND and eyes.attempt:
            reading = eyes.attempt.observe(frame)
            self.on_timing(reading.seconds)
            return flow.read(reading, self._now()), reading.seen
        if need is Need.DEPARTURE and self._desk.recognition:
            eyes.tracker = eyes.tracker or Tracker(self._desk.recognition.gate.pipeline.finder)
            flow.saw(seen := eyes.tracker.find(frame), self._now())
            return [], seen
        eyes.tracker = None
        woken = need is Need.MOTION and eyes.motion.moved(frame.image)
        return flow.moved(self._now()) if woken else [], None

    def _carry_out(self, effect: Effect) -> list[Effect]:
        flow, desk = self._flow, self._desk
        if isinstance(effect, Refuse):
            self._refuse(effect)
            return []
        if not desk.is_open:
            return flow.fail(Reason.FAULT, getattr(effect, "claim", None), self._now())
        match effect:
            case LookUp():
                claim = self._claim(effect)
                wait_s = desk.records.delays.remaining(claim)
                return flow.looked_up(effect, claim, wait_s, self._now())
            case CheckCode(claim, typed):
                person, credentials = claim.person, desk.records.credentials
                right = person is not None and credentials.is_code_of(person.id, typed)
                return flow.code_checked(claim, right, self._now())
            case Watch(claim):
                return self._watch(claim)
            case Admit():
                return self._admit(effect)

    def _claim(self, asked: LookUp) -> Claim | None:
        if asked.typed is None:
            return None
        claim = self._desk.records.credentials.claim(asked.typed)
        # A card's number is often printed on it, and typing that is not holding the card.
        return claim if claim.kind is asked.kind else Claim(claim.digest)

    def _watch(self, claim: Claim | None) -> list[Effect]:
        self._eyes.attempt = None
        if (recognition := self._desk.recognition) is None or not self.can_see:
            return self._flow.fail(Reason.FAULT, claim, self._now())
        gate = recognition.gate
        if claim is None:
            match = identifier(gate.recogniser)
        else:
            match = verifier(gate.recogniser, claim.person.name) if claim.person else nobody
        self._eyes.attempt = Attempt(gate.pipeline, match, recognition.liveness)
        return []

    def _admit(self, admit: Admit) -> list[Effect]:
        flow, desk, records = self._flow, self._desk, self._desk.records
        person = admit.claim.person if admit.claim else records.people.named(admit.name)
        assert person is not None
        claim = admit.claim or Claim(b"", person)
        if admit.claim is None and (wait_s := records.delays.remaining(claim)) > 0:
            return flow.looked_up(LookUp(), claim, wait_s, self._now())
        credential = records.credentials.panel(person.id) if self.panel else None
        if self.panel and credential is None:
            flow.show(Prompt.NOT_ALLOWED, self._now())
            return [Refuse(Reason.NO_PANEL_CREDENTIAL, claim)]
        factors = [claim.kind, "hand" if admit.by_hand else "code"]
        desk.flush()
        with records.transaction():
            detail = " and ".join(filter(None, factors))
            refusal = records.admit(person.id, admit.by_hand, admit.claim, detail)
            entry = desk.last_entry()
        if refusal is not None:
            flow.show(Prompt.NOT_ALLOWED, self._now())
        elif self.panel and credential:
            flow.show(Prompt.ASKING_PANEL, self._now(), PANEL_ANSWER_S)
            self.panel.on_grant(entry, credential)
        else:
            self._guard.unlock()
            flow.show(Prompt.GRANTED, self._now())
        flow.await_departure(self._now(), LINGER_S)
        desk.on_entry(entry)
        return []

    def _refuse(self, refuse: Refuse) -> None:
        desk, claim = self._desk, refuse.claim
        try:
            if desk.is_open:
                if claim is None and refuse.matched:
                    person = desk.records.people.find(refuse.matched)
                    claim = Claim(b"", person) if person else None
                desk.flush()
                with desk.records.transaction():
                    desk.records.refuse(refuse.reason, claim, refuse.detail)
                    entry = desk.last_entry()
                desk.on_entry(entry)
                return
        except Exception as error:
            desk.broke(error)
        person_id = claim.person.id if claim and claim.person else None
        desk.note(Event.REFUSED, person_id, refuse.reason, detail=refuse.detail)

    def _failed(self, error: Exception, claim: Claim | None) -> list[Effect]:
        self._eyes.attempt = self._eyes.tracker = None
        if isinstance(error, UnknownPersonError):
            return self._flow.fail(Reason.REMOVED, claim, self._now())
        self._desk.broke(error)
        return self._flow.fail(Reason.FAULT, claim, self._now())
