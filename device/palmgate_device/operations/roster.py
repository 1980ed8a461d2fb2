"""A roster from a spreadsheet: first a plan with errors by row, then the import."""

import re
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import TypeVar

from palmgate.errors import InputError
from palmgate.store.people import clean_name, folded_name
from palmgate.tables import NoHeaderError, Row, read_table
from palmgate_device.operations.clerk import Clerk
from palmgate_device.operations.people import PeopleOperations, check_validity
from palmgate_device.records.credentials import card_number
from palmgate_device.records.dates import DateOrder, order_shown_by, parse_date
from palmgate_device.records.profiles import Profile
from palmgate_device.records.vocabulary import Event

Value = TypeVar("Value")

MAX_ROSTER_BYTES = 5_000_000
MAX_ROSTER_ROWS = 20_000
HOLD_SECONDS, YIELD_SECONDS = 0.4, 0.11
"""A long import lets go of the database this often, for longer than SQLite's pause between tries,
so that the door can log."""

_NAME_PARTS = (
    *(("first_name", "last_name"), ("first_name", "surname"), ("firstname", "lastname")),
    *(("forename", "surname"), ("given_name", "family_name"), ("given_name", "surname")),
)
_HEADINGS = {
    "groups": r"(access)?groups?",
    "valid_from": r"(valid|access)?(from|starts?)(date|on)?|firstday",
    "valid_until": r"(valid|access)?(until|till|to|through|ends?|expir(es|y|ation))(date|on)?"
    r"|lastday",
    "card": r"(card|badge|fob)(number|no|nr|id)?",
    "suspended": r"suspended",
    "card_and_code": r"card(and|plus)code",
}
"""Patterns for a heading's letters. They are generous, since an ignored column is a lost limit."""
_YES, _NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0"}


@dataclass(frozen=True)
class RosterRow:
    """One person's row. An empty cell, None here, leaves what they have."""

    line: int
    name: str
    new: bool = True
    groups: tuple[str, ...] | None = None
    valid_from: date | None = None
    valid_until: date | None = None
    card: str | None = None
    suspended: bool | None = None
    card_and_code: bool | None = None
    error: str | None = None

    def described(self) -> dict[str, str]:
        """The row as it was understood, for a preview."""
        flags = {None: "", True: "yes", False: "no"}
        return {
            "name": self.name,
            "action": "add" if self.new else "update",
            "groups": ", ".join(self.groups or ()),
            "valid from": str(self.valid_from or ""),
            "valid until": str(self.valid_until or ""),
            "card": f"ends in {self.card[-3:]}" if self.card else "",
            "card and code": flags[self.card_and_code],
            "suspended": flags[self.suspended],
        }


@dataclass(frozen=True)
class Plan:
    """What importing a file would do."""

    rows: tuple[RosterRow, ...]
    ignored_columns: tuple[str, ...]

    @property
    def errors(self) -> list[RosterRow]:
        return [row for row in self.rows if row.error]

    @property
    def new(self) -> int:
        return sum(row.new for row in self.rows)


class RosterOperations(Clerk):
    """An import adds and updates people, and never removes anyone."""

    def plan(self, content: bytes, source: str, order: DateOrder | None = None) -> Plan:
        if len(content) > MAX_ROSTER_BYTES:
            raise InputError(f"{source}: a roster has at most {MAX_ROSTER_BYTES // 10**6} MB")
        name_columns, table = _table(content, source)
        if not 0 < len(table) <= MAX_ROSTER_ROWS:
            raise InputError(f"{source}: a roster has 1 to {MAX_ROSTER_ROWS:,} rows of people")
        parts = [each for each in chain(*_NAME_PARTS) if each in table[0].cells]
        if parts and name_columns == ("name",):
            raise InputError(
                f"{source}: beside {parts[0]}, name may not be the whole name; "
                "head the columns First name and Last name, or that one Full name"
            )
        headings = _headings(table[0], source)
        rows = [
            {field: row.cells[heading] for field, heading in headings.items()}
            | {"name": " ".join(row.cells[column] for column in name_columns)}
            for row in table
        ]
        dates = (row.get(field, "") for row in rows for field in ("valid_from", "valid_until"))
        checker = _Checker(self, order or order_shown_by(dates))
        used = {"", *name_columns, *headings.values()}
        return Plan(
            tuple(checker.row(row.line, cells) for row, cells in zip(table, rows, strict=True)),
            tuple(heading for heading in table[0].cells if heading not in used),
        )

    def apply(self, plan: Plan) -> None:
        """Import a plan without errors. If it is cut short, importing it again finishes it."""
        if plan.errors:
            first = plan.errors[0]
            raise InputError(f"nothing was imported; line {first.line}: {first.error}")
        self.records.reserve.require_room(0, "to import a roster")
        people, waiting = PeopleOperations(self.records, self.actor), deque(plan.rows)
        while waiting:
            with self.records.transaction():
                deadline = time.monotonic() + HOLD_SECONDS
                while waiting and time.monotonic() < deadline:
                    _import(people, waiting.popleft())
            time.sleep(YIELD_SECONDS if waiting else 0)
        self.note(Event.ROSTER_IMPORTED, detail=f"rows: {len(plan.rows)}, new: {plan.new}")


class _Checker:
    """Reads each row, and checks it against the records and the rows before it."""

    def __init__(self, clerk: Clerk, order: DateOrder | None) -> None:
        self._records, self._order = clerk.records, order
        self._known = {folded_name(each.name): each for each in self._records.profiles.search()}
        self._lines: dict[tuple[str, str], int] = {}

    def row(self, line: int, cells: Mapping[str, str]) -> RosterRow:
        try:
            return self._checked(line, cells)
        except InputError as error:
            return RosterRow(line, cells["name"].strip(), new=False, error=str(error))

    def _checked(self, line: int, cells: Mapping[str, str]) -> RosterRow:
        def cell(field: str, read: Callable[[str], Value]) -> Value | None:
            try:
                return read(cells[field]) if cells.get(field) else None
            except InputError as error:
                raise InputError(f"{field.replace('_', ' ')}: {error}") from error

        name = clean_name(" ".join(cells["name"].split()))
        if not any(map(str.isalnum, name)):
            raise InputError(f"{name!r} is not a name; delete the row")
        known = self._known.get(folded_name(name))
        self._once("name", folded_name(name), line)
        row = RosterRow(
            line,
            name,
            known is None,
            cell("groups", self._groups),
            cell("valid_from", self._date),
            cell("valid_until", self._date),
            cell("card", card_number),
            cell("suspended", _yes_or_no),
            cell("card_and_code", _yes_or_no),
        )
        check_validity(*_validity(row, known))
        if row.card:
            self._once("card", row.card, line)
            self._records.credentials.check_card(known.id if known else None, row.card)
        return row

    def _once(self, field: str, value: str, line: int) -> None:
        if (first := self._lines.setdefault((field, value), line)) != line:
            raise InputError(f"line {first} has the same {field}; each must be different")

    def _groups(self, text: str) -> tuple[str, ...]:
        names = tuple(name.strip() for name in re.split(r"[,;|\n]", text) if name.strip())
        if not names:
            raise InputError(f"{text!r} names no group; empty the cell, or name one")
        for name in names:
            self._records.rules.group_id(name)
        return names

    def _date(self, text: str) -> date:
        return parse_date(text, self._order)


def _table(content: bytes, source: str) -> tuple[tuple[str, ...], list[Row]]:
    failures = []
    for columns in (*_NAME_PARTS, ("full_name",), ("name",)):
        try:
            return columns, read_table(content, source, columns)
        except InputError as error:
            failures.append(error)
    # A fault of the file itself says more than the lack of one of the possible headers.
    raise next((each for each in failures if not isinstance(each, NoHeaderError)), failures[-1])


def _headings(row: Row, source: str) -> dict[str, str]:
    """The heading under which the file has each field."""
    found = {}
    letters = {heading: re.sub(r"\([^()]*\)|[\W_]", "", heading) for heading in row.cells}
    for field, pattern in _HEADINGS.items():
        present = [heading for heading in letters if re.fullmatch(pattern, letters[heading])]
        if len(present) > 1:
            raise InputError(f"{source}: {' and '.join(present)} mean the same; remove one column")
        if present:
            found[field] = present[0]
    return found


def _yes_or_no(text: str) -> bool:
    if text.casefold() not in _YES | _NO:
        raise InputError(f"write yes or no, not {text[:40]!r}")
    return text.casefold() in _YES


def _validity(row: RosterRow, known: Profile | None) -> tuple[date | None, date | None]:
    if known is None:
        return row.valid_from, row.valid_until
    return row.valid_from or known.valid_from, row.valid_until or known.valid_until


def _import(people: PeopleOperations, row: RosterRow) -> None:
    known = people.show(row.name) if people.records.people.find(row.name) else people.add(row.name)
    if row.groups is not None:
        people.set_groups(row.name, row.groups)
    if row.valid_from or row.valid_until:
        people.set_validity(row.name, *_validity(row, known))
    if row.card is not None:
        people.set_card(row.name, row.card)
    if row.suspended not in (None, known.suspended):
        people.set_suspended(row.name, not known.suspended)
    if row.card_and_code not in (None, known.card_and_code):
        people.set_card_and_code(row.name, not known.card_and_code)
