"""Operations on one person."""

from collections.abc import Iterable
from datetime import date

from palmgate.errors import InputError, UnknownPersonError
from palmgate_device.operations.clerk import Clerk
from palmgate_device.records.backup import remove_copies
from palmgate_device.records.credentials import Credential
from palmgate_device.records.dates import check_days
from palmgate_device.records.panel import PanelCredential
from palmgate_device.records.profiles import Profile
from palmgate_device.records.vocabulary import Event

ERASURE_BYTES = 4 * 2**20
"""Every page that an erasure overwrites goes through the journal first."""


def check_validity(first: date | None, last: date | None) -> None:
    check_days(first, last)
    if first and last and last < first:
        raise InputError(f"access would end on {last}, before it starts on {first}")


class PeopleOperations(Clerk):
    """Each takes the person's name."""

    def show(self, name: str) -> Profile:
        return self.with_id(self.records.people.named(name).id)

    def with_id(self, person_id: int) -> Profile:
        if (profile := self.records.profiles.with_id(person_id)) is None:
            raise UnknownPersonError("there is no such person; they may have been erased")
        return profile

    def add(self, name: str) -> Profile:
        """Add someone with no hand, no credential and no time rule."""
        with self.records.transaction():
            if known := self.records.people.find(name):
                raise InputError(f"{known.name!r} is here already; namesakes need different names")
            self.note(Event.PERSON_ADDED, self.records.people.ensure(name).id)
            return self.show(name)

    def remove(self, name: str) -> None:
        """Erase a person: their samples, credentials and rules, and their name in the log."""
        self.records.reserve.make_room(ERASURE_BYTES)
        with self._changing(name, Event.PERSON_ERASED) as person:
            self.records.log.forget(person.name)
            self.records.people.remove(name)
        remove_copies(self.records.store.data_dir)

    def remove_hands(self, name: str) -> None:
        """Erase a person's samples and their consent to them, and keep the rest."""
        self.records.reserve.make_room(ERASURE_BYTES)
        with self._changing(name, Event.HANDS_ERASED) as person:
            self.records.profiles.update(person.id, consent_at=None, consent_by=None)
            self.records.people.remove_hands(name)

    def record_consent(self, name: str) -> None:
        with self._changing(name, Event.CONSENT_RECORDED) as person:
            now = self.records.now().wall
            self.records.profiles.update(person.id, consent_at=now, consent_by=self.actor)

    def set_suspended(self, name: str, suspended: bool) -> None:
        if self.show(name).suspended != suspended:
            with self._changing(name, Event.SUSPENDED if suspended else Event.RESUMED) as person:
                self.records.profiles.update(person.id, suspended=suspended)

    def set_groups(self, name: str, groups: Iterable[str]) -> None:
        """Put a person in exactly these groups. With none they have no schedule."""
        with self.records.transaction():
            before = self.show(name)
            self.records.profiles.set_groups(before.id, map(self.records.rules.group_id, groups))
            if (after := self.show(name).groups) != before.groups:
                self.note(Event.PERSON_CHANGED, before.id, f"groups: {', '.join(after) or 'none'}")

    def set_validity(self, name: str, first: date | None, last: date | None) -> None:
        """Set the first and the last day on which a person may enter."""
        check_validity(first, last)
        before = self.show(name)
        if (before.valid_from, before.valid_until) != (first, last):
            detail = f"valid from {first or 'any day'} until {last or 'any day'}"
            with self._changing(name, Event.PERSON_CHANGED, detail) as person:
                self.records.profiles.update(person.id, valid_from=first, valid_until=last)

    def set_card_and_code(self, name: str, allowed: bool) -> None:
        """Let a person confirm their card with their code instead of a hand, or stop that."""
        if self.show(name).card_and_code != allowed:
            detail = f"card plus code: {'on' if allowed else 'off'}"
            with self._changing(name, Event.PERSON_CHANGED, detail) as person:
                self.records.profiles.update(person.id, card_and_code=allowed)

    def issue_code(self, name: str) -> str:
        """A new code, which can't be shown again. It ends any wait after failed tries."""
        with self._changing(name, Event.CREDENTIAL_SET, "code") as person:
            self.records.delays.clear(person.id)
            return self.records.credentials.issue_code(person.id)

    def set_card(self, name: str, card: str) -> None:
        if not self.records.credentials.check_card(self.records.people.named(name).id, card):
            with self._changing(name, Event.CREDENTIAL_SET, "card") as person:
                self.records.credentials.set_card(person.id, card)

    def withdraw(self, name: str, kind: Credential) -> None:
        with self._changing(name, Event.CREDENTIAL_REMOVED, kind.value) as person:
            self.records.credentials.remove(person.id, kind)

    def set_panel(self, name: str, panel: PanelCredential | None) -> None:
        event = Event.CREDENTIAL_SET if panel else Event.CREDENTIAL_REMOVED
        with self._changing(name, event, "panel credential") as person:
            self.records.credentials.set_panel(person.id, panel)
