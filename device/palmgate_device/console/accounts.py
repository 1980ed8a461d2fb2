"""Administrators and API tokens, in a file of their own.

They are kept out of the database so that a restore can't bring back a revoked token or an old
password, and so that an administrator can still log in to see that the database is damaged.
"""

import hashlib
import hmac
import secrets
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import BaseModel, ValidationError

from palmgate.errors import InputError, PalmgateError, StoreError
from palmgate.files import locked, make_private_folder, write_private
from palmgate.store.people import clean_name, folded_name

ACCOUNTS_FILE = "console.json"
MIN_PASSWORD_LENGTH = 12
SET_UP_SECONDS = 3_600
MAX_TOKENS = 100

hasher = PasswordHasher()
"""Argon2id at RFC 9106's low-memory setting: 64 MiB and 3 passes."""


class NotLoggedInError(PalmgateError):
    """The password or token is wrong, or has expired."""


class Administrator(BaseModel):
    name: str
    password_hash: str


class Token(BaseModel):
    name: str
    digest: str
    read_only: bool
    created: float


class _Content(BaseModel):
    administrators: dict[str, Administrator] = {}
    tokens: dict[str, Token] = {}
    set_up_digest: str = ""
    set_up_at: float = 0


class Accounts:
    """The file is read each time, so that a revocation on the command line counts at once."""

    def __init__(self, data_dir: Path) -> None:
        self._data_dir, self._path = data_dir, data_dir / ACCOUNTS_FILE

    def administrators(self) -> list[Administrator]:
        return list(self._read().administrators.values())

    def tokens(self) -> list[Token]:
        return list(self._read().tokens.values())

    def start_set_up(self) -> str:
        """A token that makes one administrator, or resets one's password."""
        secret = secrets.token_urlsafe(24)
        with self._changing() as content:
            content.set_up_digest, content.set_up_at = digest(secret), time.time()
        return secret

    def may_set_up(self, secret: str) -> bool:
        content = self._read()
        fresh = abs(time.time() - content.set_up_at) < SET_UP_SECONDS
        return fresh and hmac.compare_digest(content.set_up_digest, digest(secret))

    def set_up(self, secret: str, name: str, password: str) -> Administrator:
        administrator = _administrator(name, password)
        with self._changing() as content:
            if not self.may_set_up(secret):
                raise NotLoggedInError("that set-up token is used; run `palmgate console setup`")
            content.administrators[folded_name(name)] = administrator
            content.set_up_digest = ""
        return administrator

    def check_password(self, name: str, password: str) -> Administrator:
        known = self._read().administrators.get(folded_name(name))
        try:
            if known is None:
                hasher.hash(password)  # It takes as long, so the time doesn't tell names apart.
            elif hasher.verify(known.password_hash, _normal(password)):
                return known
        except VerificationError:
            pass
        raise NotLoggedInError("wrong name or password")

    def set_password(self, name: str, password: str) -> Administrator:
        administrator = _administrator(name, password)
        with self._changing() as content:
            if folded_name(name) not in content.administrators:
                raise NotLoggedInError("that account has been removed")
            content.administrators[folded_name(name)] = administrator
        return administrator

    def remove_administrator(self, name: str) -> None:
        with self._changing() as content:
            if content.administrators.pop(folded_name(name), None) is None:
                raise InputError(f"no administrator is named {name!r}")

    def add_token(self, name: str, read_only: bool) -> str:
        secret = f"pg_{secrets.token_urlsafe(32)}"
        with self._changing() as content:
            if folded_name(name) in content.tokens:
                raise InputError(f"a token is named {name!r} already; choose another name")
            if len(content.tokens) >= MAX_TOKENS:
                raise InputError(f"there are {MAX_TOKENS} tokens already; revoke one")
            content.tokens[folded_name(name)] = Token(
                name=clean_name(name),
                digest=digest(secret),
                read_only=read_only,
                created=time.time(),
            )
        return secret

    def find_token(self, secret: str) -> Token | None:
        wanted = digest(secret)
        return next((t for t in self.tokens() if hmac.compare_digest(t.digest, wanted)), None)

    def revoke_token(self, name: str) -> None:
        with self._changing() as content:
            if content.tokens.pop(folded_name(name), None) is None:
                raise InputError(f"no token is named {name!r}")

    def _read(self) -> _Content:
        try:
            return _Content.model_validate_json(self._path.read_bytes())
        except FileNotFoundError:
            return _Content()
        except (OSError, ValidationError) as error:
            raise StoreError(
                f"{ACCOUNTS_FILE} in the data directory can't be read; "
                "delete it and run `palmgate console setup`"
            ) from error

    @contextmanager
    def _changing(self) -> Iterator[_Content]:
        make_private_folder(self._data_dir)
        with locked(self._data_dir):
            content = self._read()
            yield content
            write_private(self._path, content.model_dump_json().encode())


def digest(secret: str) -> str:
    """Tokens are long and random, so a quick hash is enough for them."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _normal(password: str) -> str:
    return unicodedata.normalize("NFC", password)


def _administrator(name: str, password: str) -> Administrator:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise InputError(f"a password needs at least {MIN_PASSWORD_LENGTH} characters")
    return Administrator(name=clean_name(name), password_hash=hasher.hash(_normal(password)))
