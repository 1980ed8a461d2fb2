"""An administrator's operations, and enrolment, which is the only one that needs the recogniser."""

from typing import TYPE_CHECKING

from palmgate_device.operations.clerk import Clerk
from palmgate_device.operations.exports import ExportOperations
from palmgate_device.operations.people import PeopleOperations
from palmgate_device.operations.roster import RosterOperations
from palmgate_device.operations.rules import RuleOperations
from palmgate_device.records import Records
from palmgate_device.records.vocabulary import Event

if TYPE_CHECKING:
    from palmgate.enrolment import Enrolment
    from palmgate.gate import Gate, Shots
    from palmgate.visit import Tell


class Operations(Clerk):
    """They work on the database, whether or not the terminal is running."""

    def __init__(self, records: Records, actor: str) -> None:
        super().__init__(records, actor)
        self.people = PeopleOperations(records, actor)
        self.rules = RuleOperations(records, actor)
        self.roster = RosterOperations(records, actor)
        self.exports = ExportOperations(records, actor)

    def enroll(
        self,
        gate: "Gate",
        name: str,
        images: "Shots",
        consent: bool = False,
        tell: "Tell | None" = None,
    ) -> "Enrolment":
        """Store images of one hand. The records must be on the gate's own store."""
        if gate.store is not self.records.store:
            raise ValueError("the records and the gate must share one store")
        self.records.reserve.require_room(0, "to enrol")

        def log(enrolment: "Enrolment") -> None:
            hand = "a new hand" if enrolment.new_hand else "a known hand"
            self.note(Event.ENROLLED, enrolment.person.id, f"{hand}, samples: {enrolment.samples}")
            if consent:
                self.people.record_consent(name)

        return gate.enroll(name, images, log, tell)
