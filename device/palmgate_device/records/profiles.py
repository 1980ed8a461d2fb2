"""What the terminal knows about a person, apart from their samples and secrets."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from palmgate.store.database import Store
from palmgate.store.people import folded_name

_SELECT = """
    SELECT people.id, name,
        (SELECT count(*) FROM hands WHERE person_id = people.id),
        (SELECT count(*) FROM hands JOIN samples ON hand_id = hands.id WHERE person_id = people.id),
        (SELECT json_group_array(name) FROM members JOIN groups ON groups.id = group_id
            WHERE person_id = people.id),
        valid_from, valid_until, consent_at, consent_by, suspended, card_and_code,
        EXISTS (SELECT 1 FROM credentials WHERE person_id = people.id AND kind = 'code'),
        EXISTS (SELECT 1 FROM credentials WHERE person_id = people.id AND kind = 'card'),
        sealed_panel NOT NULL
    FROM people LEFT JOIN profiles ON profiles.person_id = people.id"""
_MATCHING = """
    WHERE instr(folded_name, ?1)
        AND (?2 IS NULL OR people.id IN (SELECT person_id FROM members WHERE group_id = ?2))"""


@dataclass(frozen=True)
class Profile:
    """A person as an administrator sees them."""

    id: int
    name: str
    hands: int
    samples: int
    groups: tuple[str, ...]
    valid_from: date | None
    valid_until: date | None
    consent_at: float | None
    consent_by: str | None
    suspended: bool
    card_and_code: bool
    """They may enter with their card and their code, and no hand."""
    has_code: bool
    has_card: bool
    has_panel_credential: bool

    @property
    def credentials(self) -> list[str]:
        """What they hold, in words."""
        both = self.card_and_code and self.has_card and self.has_code
        held = {
            "card plus code": both,
            "code": self.has_code and not both,
            "card": self.has_card and not both,
            "panel": self.has_panel_credential,
        }
        return [name for name, has in held.items() if has]

    def standing(self, today: date) -> str:
        """Their suspension or dates, in a word or two."""
        if self.suspended:
            return "suspended"
        if self.valid_until and self.valid_until < today:
            return "expired"
        if self.valid_from and self.valid_from > today:
            return f"starts {self.valid_from}"
        return f"active until {self.valid_until}" if self.valid_until else "active"


class Profiles:
    """Everyone's profile."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def with_id(self, person_id: int) -> Profile | None:
        rows = self._store.rows(f"{_SELECT} WHERE people.id = ?", [person_id])
        return _profile(rows[0]) if rows else None

    def search(
        self, text: str = "", group_id: int | None = None, limit: int = -1, offset: int = 0
    ) -> list[Profile]:
        """Those whose name contains the text, by name."""
        query = f"{_SELECT} {_MATCHING} ORDER BY folded_name LIMIT ?3 OFFSET ?4"
        rows = self._store.rows(query, [_needle(text), group_id, limit, offset])
        return [_profile(row) for row in rows]

    def count(self, text: str = "", group_id: int | None = None) -> int:
        query = f"SELECT count(*) FROM people {_MATCHING}"
        return int(self._store.rows(query, [_needle(text), group_id])[0][0])

    def update(self, person_id: int, **columns: object) -> None:
        self._store.rows("INSERT OR IGNORE INTO profiles (person_id) VALUES (?)", [person_id])
        values = [each.isoformat() if isinstance(each, date) else each for each in columns.values()]
        changes = ", ".join(f"{column} = ?" for column in columns)
        self._store.rows(f"UPDATE profiles SET {changes} WHERE person_id = ?", [*values, person_id])

    def set_groups(self, person_id: int, group_ids: Iterable[int]) -> None:
        self._store.rows("DELETE FROM members WHERE person_id = ?", [person_id])
        for group_id in set(group_ids):
            self._store.rows("INSERT INTO members VALUES (?, ?)", [person_id, group_id])


def _needle(text: str) -> str:
    return folded_name(text) if text.strip() else ""


def _profile(row: Sequence[Any]) -> Profile:
    person_id, name, hands, samples, groups, first, last, consent_at, consent_by, *flags = row
    return Profile(
        person_id,
        name,
        hands,
        samples,
        tuple(sorted(json.loads(groups), key=str.casefold)),
        first and date.fromisoformat(first),
        last and date.fromisoformat(last),
        consent_at,
        consent_by,
        *map(bool, flags),
    )
