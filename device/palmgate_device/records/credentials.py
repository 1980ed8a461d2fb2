"""Codes and cards, kept only as keyed hashes, and the encrypted credential for a panel.

A keyboard-style reader types a card's number as a keypad types a code, so both share one set of
values, and no card can equal anyone's code.
"""

import json
import re
import secrets
from dataclasses import astuple, dataclass, field
from enum import StrEnum

from palmgate.errors import InputError
from palmgate.store.database import Store
from palmgate.store.people import People, Person
from palmgate_device.records.panel import PanelCredential, PanelFormat
from palmgate_device.records.profiles import Profiles

MIN_CODE_DIGITS = 6
GUESSES_PER_HIT = 1_000
"""Codes get longer as people are added, so that a guess hits one at most this often."""
MAX_CARD_LENGTH = 64


class Credential(StrEnum):
    CODE = "code"
    CARD = "card"


@dataclass(frozen=True)
class Claim:
    """Who a code or card says that someone is. An unknown one names nobody."""

    digest: bytes = field(repr=False)
    person: Person | None = None
    kind: Credential | None = None
    needs_code: bool = False
    """It is the card of someone who confirms it with their code, instead of a hand."""


def card_number(text: str) -> str:
    """A card's number in its one spelling, or an error that doesn't repeat it."""
    if re.fullmatch(r"\d+([.,]\d+E\+?|E\+)\d+", text.strip(), re.IGNORECASE):
        raise InputError("a spreadsheet has rounded this card number; format its column as text")
    number = _plain(text)
    is_a_word = number.isalpha() and bool(number.strip("ABCDEF"))  # Such as a roster's "none".
    if is_a_word or not re.fullmatch(rf"[0-9A-Z]{{1,{MAX_CARD_LENGTH}}}", number):
        raise InputError(
            f"a card number has 1 to {MAX_CARD_LENGTH} letters and digits, as the reader types it"
        )
    return number


def _plain(typed: str) -> str:
    """Readers pad with zeros, and spreadsheets drop them."""
    return re.sub(r"[\s:-]", "", typed).upper().lstrip("0")


class Credentials:
    """Each person's one code, one card and one panel credential."""

    def __init__(self, store: Store) -> None:
        self._store, self._people, self._profiles = store, People(store), Profiles(store)

    def claim(self, typed: str) -> Claim:
        digest = self._digest(typed)
        rows = self._store.rows(
            """SELECT person_id, kind, card_and_code FROM credentials
                LEFT JOIN profiles USING (person_id) WHERE digest = ?""",
            [digest],
        )
        if not rows:
            return Claim(digest)
        ((person_id, kind, card_and_code),) = rows
        needs_code = bool(card_and_code) and kind == Credential.CARD
        return Claim(digest, self._people.with_id(person_id), Credential(kind), needs_code)

    def still_holds(self, person_id: int, claim: Claim) -> bool:
        """Whether the code or card is theirs now, since it may go during an attempt."""
        query = "SELECT 1 FROM credentials WHERE digest = ? AND person_id = ?"
        return bool(self._store.rows(query, [claim.digest, person_id]))

    def is_code_of(self, person_id: int, typed: str) -> bool:
        claim = self.claim(typed)
        return claim.kind is Credential.CODE and self.still_holds(person_id, claim)

    def issue_code(self, person_id: int) -> str:
        """A new code in place of any old one. This is the only time that it can be read."""
        ((issued,),) = self._store.rows("SELECT count(*) FROM credentials")
        lowest = 10 ** (MIN_CODE_DIGITS - 1)
        while 9 * lowest < (issued + 1) * GUESSES_PER_HIT:
            lowest *= 10
        while self.claim(code := str(lowest + secrets.randbelow(9 * lowest))).kind:
            pass
        self._put(person_id, Credential.CODE, code)
        return code

    def check_card(self, person_id: int | None, card: str) -> bool:
        """Refuse a card that this person can't have, and say whether it is theirs already."""
        claim = self.claim(card_number(card))
        if claim.kind is Credential.CODE:
            raise InputError("that card's number is in use as a code; use another card")
        if claim.person and claim.person.id != person_id:
            raise InputError(f"that card belongs to {claim.person.name!r}; withdraw it first")
        return claim.person is not None

    def set_card(self, person_id: int, card: str) -> None:
        self.check_card(person_id, card)
        self._put(person_id, Credential.CARD, card)

    def remove(self, person_id: int, kind: Credential) -> None:
        query = "DELETE FROM credentials WHERE person_id = ? AND kind = ?"
        self._store.rows(query, [person_id, kind.value])

    def panel(self, person_id: int) -> PanelCredential | None:
        query = "SELECT sealed_panel FROM profiles WHERE person_id = ? AND sealed_panel NOT NULL"
        for (sealed,) in self._store.rows(query, [person_id]):
            layout, *fields = json.loads(self._store.vault.open(sealed, "profiles", person_id))
            return PanelCredential(PanelFormat(layout), *fields)
        return None

    def set_panel(self, person_id: int, panel: PanelCredential | None) -> None:
        sealed = panel and self._store.vault.seal(
            json.dumps(astuple(panel)).encode(), "profiles", person_id
        )
        self._profiles.update(person_id, sealed_panel=sealed)

    def _put(self, person_id: int, kind: Credential, value: str) -> None:
        self.remove(person_id, kind)
        values = [self._digest(value), person_id, kind.value]
        self._store.rows("INSERT INTO credentials VALUES (?, ?, ?)", values)

    def _digest(self, typed: str) -> bytes:
        return self._store.vault.digest("credential", _plain(typed))
