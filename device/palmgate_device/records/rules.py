"""The tables of schedules, groups and holidays."""

import json
from dataclasses import astuple, dataclass
from datetime import date
from typing import Literal

from palmgate.errors import InputError
from palmgate.store.database import Store
from palmgate.store.people import clean_name, folded_name
from palmgate_device.records.access import Holiday, Schedule
from palmgate_device.records.dates import check_days
from palmgate_device.records.week import Span


@dataclass(frozen=True)
class Group:
    """People who share a schedule. With none, they may enter at any time."""

    name: str
    schedule: str | None
    members: int


class Rules:
    """Schedules and groups by name, and holidays by their first day."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def schedules(self) -> list[Schedule]:
        query = "SELECT name, spans, on_holidays FROM schedules ORDER BY folded_name"
        return [_schedule(*row) for row in self._store.rows(query)]

    def schedules_of(self, person_id: int) -> tuple[Schedule | None, ...]:
        rows = self._store.rows(
            """SELECT schedules.name, spans, on_holidays FROM members
                JOIN groups ON groups.id = group_id
                LEFT JOIN schedules ON schedules.id = schedule_id WHERE person_id = ?""",
            [person_id],
        )
        return tuple(None if row[0] is None else _schedule(*row) for row in rows)

    def put_schedule(self, schedule: Schedule) -> None:
        spans = json.dumps([astuple(span) for span in schedule.spans])
        self._store.rows(
            """INSERT INTO schedules VALUES (NULL, ?, ?, ?, ?) ON CONFLICT DO UPDATE
                SET name = excluded.name, spans = excluded.spans,
                    on_holidays = excluded.on_holidays""",
            [clean_name(schedule.name), folded_name(schedule.name), spans, schedule.on_holidays],
        )

    def remove_schedule(self, name: str) -> None:
        schedule = self._id("schedule", name)
        if users := self._store.rows("SELECT name FROM groups WHERE schedule_id = ?", [schedule]):
            raise InputError(f"the group {users[0][0]!r} uses {name!r}; give it another first")
        self._store.rows("DELETE FROM schedules WHERE id = ?", [schedule])

    def groups(self) -> list[Group]:
        rows = self._store.rows(
            """SELECT groups.name, schedules.name,
                    (SELECT count(*) FROM members WHERE group_id = groups.id)
                FROM groups LEFT JOIN schedules ON schedules.id = schedule_id
                ORDER BY groups.folded_name"""
        )
        return [Group(*row) for row in rows]

    def group_id(self, name: str) -> int:
        return self._id("group", name)

    def put_group(self, name: str, schedule: str | None) -> None:
        if set(name) & set(",;|\n"):
            raise InputError("a group's name can't hold , ; or |, which separate a roster's groups")
        schedule_id = None if schedule is None else self._id("schedule", schedule)
        self._store.rows(
            """INSERT INTO groups VALUES (NULL, ?, ?, ?) ON CONFLICT DO UPDATE
                SET name = excluded.name, schedule_id = excluded.schedule_id""",
            [clean_name(name), folded_name(name), schedule_id],
        )

    def remove_group(self, name: str) -> None:
        group = self.group_id(name)
        if self._store.rows("SELECT 1 FROM members WHERE group_id = ? LIMIT 1", [group]):
            raise InputError(
                f"{name!r} has members, who would lose their time rule; move them out first"
            )
        self._store.rows("DELETE FROM groups WHERE id = ?", [group])

    def holidays(self) -> list[Holiday]:
        rows = self._store.rows("SELECT first, last, name FROM holidays ORDER BY first")
        return [Holiday(date.fromisoformat(a), date.fromisoformat(b), name) for a, b, name in rows]

    def add_holiday(self, holiday: Holiday) -> None:
        check_days(holiday.first, holiday.last)
        if holiday.last < holiday.first:
            raise InputError("the holiday ends before it starts; swap the dates")
        if any(each.first == holiday.first for each in self.holidays()):
            raise InputError(f"a holiday starts on {holiday.first} already; remove that one first")
        name = clean_name(holiday.name) if holiday.name.strip() else ""
        values = [holiday.first.isoformat(), holiday.last.isoformat(), name]
        self._store.rows("INSERT INTO holidays VALUES (?, ?, ?)", values)

    def remove_holiday(self, first: date) -> None:
        if not any(each.first == first for each in self.holidays()):
            raise InputError(f"no holiday starts on {first}")
        self._store.rows("DELETE FROM holidays WHERE first = ?", [first.isoformat()])

    def refuse_taken(self, noun: Literal["schedule", "group"], name: str) -> None:
        if self._store.rows(f"SELECT 1 FROM {noun}s WHERE folded_name = ?", [folded_name(name)]):
            raise InputError(f"there is a {noun} named {name!r} already; choose another name")

    def _id(self, noun: Literal["schedule", "group"], name: str) -> int:
        rows = self._store.rows(
            f"SELECT id FROM {noun}s WHERE folded_name = ?", [folded_name(name)]
        )
        if not rows:
            raise InputError(f"there is no {noun} named {name!r}; check the spelling, or add it")
        return int(rows[0][0])


def _schedule(name: str, spans: str, on_holidays: int) -> Schedule:
    return Schedule(name, tuple(Span(*span) for span in json.loads(spans)), bool(on_holidays))
