"""Carries out an enrolment at the terminal. It has no way to reach the lock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from palmgate.attempt import MOST_TRIES
from palmgate.errors import EnrolmentError, InputError, UnknownPersonError
from palmgate.gate import Gate
from palmgate.store.people import clean_name
from palmgate.values import Frame, Hint, Sighting
from palmgate.visit import Visit
from palmgate_device.door.desk import Desk, told
from palmgate_device.door.enrolling import Enrolling, Request
from palmgate_device.door.view import Part, Stage
from palmgate_device.operations import Operations
from palmgate_device.records.vocabulary import Event

MAX_HANDS = 2
_ERASED = "the person was erased meanwhile"
"""It goes into the log after the erasure, so it must not name them."""


class Registrar:
    """One enrolment, from the administrator's request until it is over."""

    def __init__(self, request: Request, desk: Desk, now: Callable[[], float]) -> None:
        self._desk, self._now = desk, now
        self._name, self._actor = clean_name(request.name), request.actor
        if not (0 if request.card else 1) <= request.hands <= MAX_HANDS:
            raise InputError(f"enrol 1 or {MAX_HANDS} hands at a time, or a card")
        if not request.hands:
            desk.records.people.named(self._name)
        self._visit = Visit(self._gate().pipeline) if request.hands else None
        person = desk.records.people.find(self._name)
        self._person_id = person.id if person else None
        self._operations().note(Event.ENROLMENT_STARTED, self._person_id)
        self.enrolling = Enrolling(replace(request, name=self._name), now())

    def see(self, frame: Frame) -> Sighting | Hint | None:
        """Each sample is the stack of the frames since the one before."""
        enrolling, visit = self.enrolling, self._visit
        with self._failing():
            assert visit is not None
            gate, seen = self._gate(), visit.see(frame)
            if enrolling.wants_probe(visit.has_frames, self._now()) and (probe := visit.picture()):
                testing = enrolling.progress.stage is Stage.TESTING
                known = (testing or enrolling.progress.hand > 1) and bool(
                    gate.recogniser.verify(self._name, probe, MOST_TRIES)
                )
                if testing:
                    enrolling.tested(known, self._now())
                taken = not testing and enrolling.offer(probe, known, self._now())
                if taken or known:
                    visit.start_afresh()
            enrolling.advise(visit.hint)
            return seen
        return None

    def card(self, number: str) -> None:
        if self.enrolling.progress.stage is Stage.CARD:
            with self._failing():
                with self._unless_erased() as operations:
                    operations.people.set_card(self._name, number)
                self.enrolling.card_stored()

    def tick(self) -> None:
        enrolling = self.enrolling
        with self._failing():
            gate = self._gate() if enrolling.needs_frames else None
            # The search for a duplicate needs the gallery, and the door loop must not wait for it.
            if gate and enrolling.ready_to_store and gate.recogniser.gallery.if_ready() is not None:
                with self._unless_erased() as operations:
                    stored = operations.enroll(gate, self._name, enrolling.probes, consent=True)
                self._person_id = stored.person.id
                enrolling.stored(self._now())
                if self._visit:
                    self._visit.start_afresh()  # The test must be of later frames.
            enrolling.tick(self._now())

    def finish(self) -> None:
        """Log a failure. What succeeded was logged as it was stored."""
        progress = self.enrolling.progress
        if progress.stage is Stage.FAILED:
            self._desk.note(
                Event.ENROLMENT_FAILED, self._person_id, None, self._actor, progress.problem
            )

    def _gate(self) -> Gate:
        recognition, faults = self._desk.recognition, self._desk.faults
        if recognition is None or Part.CAMERA in faults:
            parts = (Part.CAMERA, Part.STORE, Part.RECOGNITION, Part.CONFIG)
            cause = next((faults[part] for part in parts if part in faults), "it is not ready yet")
            raise EnrolmentError(f"the terminal can't enrol now: {cause}")
        return recognition.gate

    def _operations(self) -> Operations:
        return Operations(self._desk.records, self._actor)

    @contextmanager
    def _unless_erased(self) -> Iterator[Operations]:
        """Enrolling by name would bring an erased person back, and without their rules."""
        records = self._desk.records
        with records.transaction():
            if self._person_id is not None and records.people.with_id(self._person_id) is None:
                raise EnrolmentError(_ERASED)
            yield self._operations()

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except UnknownPersonError:
            self.enrolling.fail(_ERASED)
        except Exception as error:
            if not isinstance(error, EnrolmentError | InputError):
                self._desk.broke(error)
            self.enrolling.fail(told(error))
