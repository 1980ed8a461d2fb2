"""Encryption at rest: AES-GCM, with each secret bound to the row that it belongs in."""

import hmac
import json
import os
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from palmgate.errors import StoreError
from palmgate.files import write_private

KEY_BYTES = 32
_NONCE_BYTES = 12


class Vault:
    """Seals and digests under keys that are derived from one master key."""

    def __init__(self, key: bytes) -> None:
        self._cipher = AESGCM(hmac.digest(key, b"seal", "sha256"))
        self._digest_key = hmac.digest(key, b"digest", "sha256")

    def seal(self, secret: bytes, *place: str | int) -> bytes:
        """Encrypt. The result opens only for the same place, such as a table and a row."""
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, secret, json.dumps(place).encode())

    def open(self, sealed: bytes, *place: str | int) -> bytes:
        """Decrypt what `seal` made."""
        nonce, body = sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]
        try:
            return self._cipher.decrypt(nonce, body, json.dumps(place).encode())
        except (InvalidTag, ValueError, TypeError) as error:
            raise StoreError(f"a record in {place[0]} is damaged; restore a backup") from error

    def digest(self, *text: str) -> bytes:
        """A keyed hash, for values that are looked up and never read back."""
        return hmac.digest(self._digest_key, json.dumps(text).encode(), "sha256")


def read_key(path: Path, create: bool) -> bytes:
    """The master key. A new one is made only for a new database, which it couldn't lock out."""
    if create and not path.exists():
        write_private(path, os.urandom(KEY_BYTES), replace=False)
    try:
        key = path.read_bytes()
    except FileNotFoundError as error:
        raise StoreError(f"{path}: the key is missing; put it back, or restore a backup") from error
    if len(key) != KEY_BYTES:
        raise StoreError(f"{path}: the key is damaged; put it back, or restore a backup")
    return key
