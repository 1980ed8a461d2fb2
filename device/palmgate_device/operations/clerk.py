"""What all operations share: a change and its log entry are one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager

from palmgate.store.people import Person
from palmgate_device.records import Records
from palmgate_device.records.vocabulary import Event


class Clerk:
    """Changes the records in an administrator's name."""

    def __init__(self, records: Records, actor: str) -> None:
        self.records, self.actor = records, actor

    def note(self, event: Event, person_id: int | None = None, detail: str = "") -> None:
        """Log something that this administrator did."""
        self.records.log.record(event, person_id, actor=self.actor, detail=detail)

    @contextmanager
    def _changing(self, name: str, event: Event, detail: str = "") -> Iterator[Person]:
        with self.records.transaction():
            person = self.records.people.named(name)
            yield person
            self.note(event, person.id, detail)
