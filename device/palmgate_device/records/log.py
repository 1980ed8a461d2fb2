"""The log: every attempt, door event and administrator's action, bounded in age and size."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field

from palmgate.plugin import Options
from palmgate.store.database import Store
from palmgate_device.records.moment import DAY_SECONDS, Moment
from palmgate_device.records.odometer import Odometer
from palmgate_device.records.reserve import Reserve
from palmgate_device.records.schema import QUOTES
from palmgate_device.records.vocabulary import Event, Reason

MAX_TEXT_LENGTH = 300
BATCH_EVENTS = 2_000
"""Reading and pruning go in batches, so that neither holds the database for long."""
ERASED = "(erased)"
_PRUNE_EVERY_EVENTS = 100


class LogLimits(Options):
    """How much of the log is kept."""

    days: int = Field(default=365, ge=1, le=36_500)
    """Older events are deleted."""
    events: int = Field(default=1_000_000, ge=100, le=100_000_000)
    """Past this many, the oldest are deleted."""


KEEP_ALL = LogLimits(days=36_500, events=100_000_000)
"""For a writer that doesn't know the site's limits, and so must not prune."""


@dataclass(frozen=True)
class Entry:
    """One line of the log."""

    id: int
    at: float
    clock_doubted: bool
    event: Event
    reason: Reason | None
    person_id: int | None
    person: str | None
    """Their name, or ERASED."""
    actor: str
    """The administrator, token or program that did it."""
    detail: str

    @property
    def words(self) -> str:
        """What happened, and why."""
        if self.reason is None:
            return self.event.words
        return f"{self.event.words}: {self.reason.words[0].lower()}{self.reason.words[1:]}"


@dataclass(frozen=True)
class Filter:
    """Which entries to read. The default is all."""

    person_id: int | None = None
    events: Collection[Event] = ()
    reason: Reason | None = None
    since: float | None = None
    until: float | None = None
    """The first instant that is left out."""
    before_id: int | None = None


class Log:
    """Entries in the order in which they were written, whatever the clock said."""

    def __init__(self, store: Store, now: Callable[[], Moment], limits: LogLimits) -> None:
        self._store, self._now, self._limits = store, now, limits
        self._odometer, self._reserve = Odometer(store), Reserve(store.data_dir)

    def record(
        self,
        event: Event,
        person_id: int | None = None,
        reason: Reason | None = None,
        actor: str = "",
        detail: str = "",
    ) -> Entry:
        """Write an entry, durably unless a transaction is open. Raises StoreError if it can't."""
        self._reserve.make_room()
        with self._store.transaction():
            now = self._now()
            seconds = self._odometer.save(now)
            when = [now.wall, now.trusted, seconds]
            self._store.rows(
                """INSERT INTO events VALUES (NULL, ?1, ?2, ?3, ?4, ?5,
                    (SELECT id FROM people WHERE id = ?6), ?6 NOT NULL, ?7, ?8)""",
                [*when, event, reason, person_id, _short(actor), _short(detail)],
            )
            entry = self.read(Filter(), 1)[0]
            if entry.id % _PRUNE_EVERY_EVENTS == 0:
                self.prune()
            return entry

    def read(self, wanted: Filter, limit: int) -> list[Entry]:
        """The newest entries that pass the filter, newest first."""
        searches = self._searches(wanted)
        ids = " UNION ALL ".join(f"SELECT id FROM events WHERE {where}" for where, _ in searches)
        rows = self._store.rows(
            f"""SELECT events.id, at, trusted, event, reason,
                    person_id, personal, name, actor, detail
                FROM events LEFT JOIN people ON people.id = person_id
                WHERE events.id IN ({ids} ORDER BY id DESC LIMIT ?) ORDER BY events.id DESC""",
            [*(value for _, values in searches for value in values), limit],
        )
        return [_entry(*row) for row in rows]

    def stream(self, wanted: Filter) -> Iterator[Entry]:
        """All the entries that pass the filter, newest first."""
        while batch := self.read(wanted, BATCH_EVENTS):
            yield from batch
            wanted = replace(wanted, before_id=batch[-1].id)

    def prune(self) -> int:
        """Delete one batch of what is past the limits, and say how many. Often there are none."""
        oldest = self._odometer.read(self._now()) - self._limits.days * DAY_SECONDS
        ((count, last),) = self._store.rows(
            """SELECT count(*), max(id) FROM (SELECT id, odometer FROM events ORDER BY id LIMIT ?)
                WHERE odometer < ? OR id <= (SELECT max(id) FROM events) - ?""",
            [BATCH_EVENTS, oldest, self._limits.events],
        )
        if count:
            self._reserve.make_room()
            with self._store.transaction():
                self._store.rows("DELETE FROM events WHERE id <= ?", [last])
                self._store.rows("DELETE FROM event_days WHERE last_id <= ?", [last])
        return int(count)

    def forget(self, name: str) -> None:
        """Take a name out of the details, where an error message may have quoted it."""
        self._store.rows(
            f"""UPDATE events INDEXED BY events_that_quote SET detail = replace(detail, ?1, ?2)
                WHERE {QUOTES} AND instr(detail, ?1)""",
            [repr(name), ERASED],
        )

    def _searches(self, wanted: Filter) -> list[tuple[str, list[Any]]]:
        """Conditions that each run along one index in the order of ids, so that none sorts."""
        first_id, before_id = self._ids(wanted)
        personal = wanted.person_id is not None
        tests = {
            "person_id = ?": wanted.person_id,
            # A plus keeps SQLite off that column's index, where a person's is narrower.
            "+reason = ?" if personal else "reason = ?": wanted.reason,
            "at >= ?": wanted.since,
            "at < ?": wanted.until,
            "id >= ?": first_id,
            "id < ?": before_id,
        }
        where = " AND ".join(test for test, value in tests.items() if value is not None) or "true"
        values = [value for value in tests.values() if value is not None]
        if not (wanted.events or wanted.reason):
            return [(where, values)]
        events = set(wanted.events or Event)
        if personal:
            return [(f"{where} AND +event IN ({', '.join('?' * len(events))})", [*values, *events])]
        return [(f"{where} AND event = ?", [*values, event]) for event in events]

    def _ids(self, wanted: Filter) -> tuple[int | None, int | None]:
        """The stretch of the log that holds the filter's dates."""
        if wanted.since is None and wanted.until is None:
            return None, wanted.before_id
        ((first, after),) = self._store.rows(
            """SELECT coalesce(min(first_id), 0), coalesce(max(last_id) + 1, 0) FROM event_days
                WHERE (?1 IS NULL OR day + 1 >= ?1 / ?3) AND (?2 IS NULL OR day - 1 <= ?2 / ?3)""",
            [wanted.since, wanted.until, float(DAY_SECONDS)],
        )
        return first, after if wanted.before_id is None else min(after, wanted.before_id)


def _short(text: str) -> str:
    return text[:MAX_TEXT_LENGTH].encode(errors="replace").decode()


def _entry(
    entry_id: int,
    at: float,
    trusted: int | None,
    event: str,
    reason: str | None,
    person_id: int | None,
    personal: int,
    name: str | None,
    actor: str,
    detail: str,
) -> Entry:
    why = Reason(reason) if reason else None
    person = name or (ERASED if personal else None)
    return Entry(entry_id, at, trusted == 0, Event(event), why, person_id, person, actor, detail)
