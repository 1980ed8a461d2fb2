"""What leaves the device: the log, a person's own records, and backups. Each export is logged."""

import base64
import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import date, timedelta
from itertools import islice
from typing import Any

from palmgate.errors import InputError, StoreError
from palmgate.tables import as_text
from palmgate_device.operations.clerk import Clerk
from palmgate_device.operations.people import PeopleOperations
from palmgate_device.records.backup import pack
from palmgate_device.records.dates import check_days
from palmgate_device.records.log import BATCH_EVENTS, Entry, Filter
from palmgate_device.records.profiles import Profile
from palmgate_device.records.vocabulary import Event, Reason, Topic

LOG_COLUMNS = ("id", "time", "clock_doubted", "event", "reason", "person", "by", "what", "detail")


class ExportOperations(Clerk):
    """Reading the records out, in the door's time zone."""

    def log_filter(
        self,
        person: str | None = None,
        event: str | None = None,
        reason: Reason | None = None,
        since: date | None = None,
        until: date | None = None,
    ) -> Filter:
        """`event` is one event or a whole topic. Both dates are included."""
        events = [each for each in Event if event in (each, each.topic)]
        if event and not events:
            known = ", ".join([*Topic, *Event])
            raise InputError(f"{event!r} is not a topic or an event; use one of {known}")
        check_days(since, until)
        # The calendar's last days have no midnight in some time zones, and no entries either.
        since, until = (day and min(day, date(9998, 12, 31)) for day in (since, until))
        return Filter(
            self.records.people.named(person).id if person else None,
            events,
            reason,
            self.records.midnight(since) if since else None,
            self.records.midnight(until + timedelta(1)) if until else None,
        )

    def plain_entry(self, entry: Entry) -> dict[str, Any]:
        """An entry as JSON has it, under LOG_COLUMNS."""
        values = (
            *(entry.id, self._time(entry.at), entry.clock_doubted, entry.event, entry.reason),
            *(entry.person, entry.actor or None, entry.words, entry.detail),
        )
        return dict(zip(LOG_COLUMNS, values, strict=True))

    def plain_profile(self, profile: Profile) -> dict[str, Any]:
        """A profile as JSON has it."""
        return vars(profile) | {
            "valid_from": profile.valid_from and profile.valid_from.isoformat(),
            "valid_until": profile.valid_until and profile.valid_until.isoformat(),
            "consent_at": profile.consent_at and self._time(profile.consent_at),
        }

    def log_csv(self, wanted: Filter, limit: int | None = None) -> Iterator[bytes]:
        """The log for a spreadsheet, newest first, a batch at a time."""
        self._note_rescue(Event.LOG_EXPORTED, wanted.person_id)
        entries = islice(self.records.log.stream(wanted), limit)
        # Without the byte order mark, Excel garbles every name that isn't ASCII.
        yield "\ufeff".encode() + _csv([list(LOG_COLUMNS)])
        while batch := [self.plain_entry(entry) for entry in islice(entries, BATCH_EVENTS)]:
            yield _csv([[_cell(value) for value in row.values()] for row in batch])

    def person(self, name: str, samples: bool = False) -> dict[str, Any]:
        """All that is held on a person. Their code and card are hashes, and can't be read back."""
        profile = PeopleOperations(self.records, self.actor).show(name)
        self.note(Event.PERSON_EXPORTED, profile.id, "with samples" if samples else "")
        panel = self.records.credentials.panel(profile.id)
        entries = self.records.log.stream(Filter(person_id=profile.id))
        return {
            "person": self.plain_profile(profile),
            "panel_credential": panel and asdict(panel),
            "samples": self._samples(profile.id, samples),
            "log": [self.plain_entry(_their_own(entry)) for entry in entries],
        }

    def backup(self, passphrase: str) -> Iterator[bytes]:
        """The chunks of a backup. They can be read after the store has been closed."""
        chunks = pack(self.records.store, passphrase)
        self._note_rescue(Event.BACKED_UP)
        return chunks

    def _note_rescue(self, event: Event, person_id: int | None = None) -> None:
        """A failing disk is when the data most needs to come off, logged or not."""
        with suppress(StoreError):
            self.note(event, person_id)

    def _samples(self, person_id: int, images: bool) -> list[dict[str, Any]]:
        store = self.records.store
        rows = store.rows(
            """SELECT samples.id, hand_id, trait, part, sealed
                FROM hands JOIN samples ON hand_id = hands.id WHERE person_id = ?""",
            [person_id],
        )
        described = []
        for sample, hand, trait, part, sealed in rows:
            described.append({"hand": hand, "trait": trait, "part": part})
            if images:
                from palmgate.store.samples import open_sample  # It loads OpenCV.

                png = open_sample(store.vault, sealed, sample, person_id)
                described[-1]["png_base64"] = base64.b64encode(png).decode()
        return described

    def _time(self, wall: float) -> str:
        return self.records.local(wall).isoformat(timespec="seconds")


def _their_own(entry: Entry) -> Entry:
    """A failed enrolment may name whoever else has that hand or card."""
    return replace(entry, detail="") if entry.event is Event.ENROLMENT_FAILED else entry


def _cell(value: object) -> object:
    return as_text(value) if isinstance(value, str) else value


def _csv(rows: list[list[object]]) -> bytes:
    text = io.StringIO()
    # Quoted throughout, so that a spreadsheet that splits at semicolons can't split a name.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()
