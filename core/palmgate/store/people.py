"""People, by name. Names that differ only in case, spacing or apostrophes are one name."""

import unicodedata
from dataclasses import dataclass

from palmgate.errors import InputError, UnknownPersonError
from palmgate.store.database import Store

MAX_NAME_LENGTH = 200
_LOOK_ALIKE = str.maketrans("\u2018\u2019\u02bc", "'''", "\u00ad\u200b\u200e\u200f\u2060\ufeff")
"""Phones curl apostrophes, and pasted text brings invisible marks."""


@dataclass(frozen=True)
class Person:
    """Someone whom the terminal knows. They may have no hands enrolled."""

    id: int
    name: str
    hands: int
    samples: int


def clean_name(name: str) -> str:
    """The name as it is stored and shown."""
    name = unicodedata.normalize("NFC", name).strip()
    if len(name) > MAX_NAME_LENGTH or not name.translate(_LOOK_ALIKE).strip():
        raise InputError(f"a name must have 1 to {MAX_NAME_LENGTH} characters")
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in name):
        raise InputError(f"the name {name!r} is not text; type it again in UTF-8")
    return name


def folded_name(name: str) -> str:
    """The name as it is looked up."""
    return " ".join(clean_name(name).translate(_LOOK_ALIKE).casefold().split())


class People:
    """The table of people."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[Person]:
        return self._select("ORDER BY folded_name")

    def find(self, name: str) -> Person | None:
        return next(iter(self._select("WHERE folded_name = ?", folded_name(name))), None)

    def with_id(self, person_id: int) -> Person | None:
        return next(iter(self._select("WHERE id = ?", person_id)), None)

    def named(self, name: str) -> Person:
        """The person, who must exist."""
        if (person := self.find(name)) is None:
            raise UnknownPersonError(f"nobody is named {name!r}; `palmgate people` lists everyone")
        return person

    def ensure(self, name: str) -> Person:
        """The person, added first if they are new."""
        with self._store.transaction():
            if self.find(name) is None:
                insert = "INSERT INTO people (name, folded_name) VALUES (?, ?)"
                self._store.rows(insert, [clean_name(name), folded_name(name)])
            return self.named(name)

    def remove(self, name: str) -> None:
        """Erase a person, and every row in any table that refers to them."""
        self._store.erase("DELETE FROM people WHERE id = ?", [self.named(name).id], ["people"])

    def remove_hands(self, name: str) -> None:
        """Erase a person's hands and samples, and keep the person."""
        self._store.erase("DELETE FROM hands WHERE person_id = ?", [self.named(name).id])

    def _select(self, clause: str, *values: object) -> list[Person]:
        query = f"""
            SELECT id, name,
                (SELECT count(*) FROM hands WHERE person_id = people.id),
                (SELECT count(*) FROM hands JOIN samples ON hand_id = hands.id
                    WHERE person_id = people.id)
            FROM people {clause}"""
        return [Person(*row) for row in self._store.rows(query, values)]
