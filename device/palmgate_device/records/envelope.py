"""A stream encrypted under a passphrase, in chunks that can't be changed, reordered or cut off.

The key comes from Argon2id. The chunks are AES-GCM in the STREAM construction (Hoang,
Reyhanitabar, Rogaway and Vizar, 2015): the nonce is a chunk's number and whether it is the last.
"""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count
from typing import BinaryIO

from argon2.low_level import Type, hash_secret_raw
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from palmgate.errors import InputError

MAGIC = b"palmgate backup 1\n"
MIN_PASSPHRASE_LENGTH = 12
CHUNK_BYTES = 2**16
_SALT_BYTES, _TAG_BYTES = 16, 16
# Fixed by the format, so that no file can ask for more memory than a Pi has.
_PASSES, _MEMORY_KIB, _LANES = 3, 64 * 1024, 4


def check_passphrase(passphrase: str) -> None:
    if len(passphrase) < MIN_PASSPHRASE_LENGTH:
        raise InputError(
            f"a passphrase needs at least {MIN_PASSPHRASE_LENGTH} characters; try a few words"
        )


def encrypt(pieces: Iterable[bytes], passphrase: str) -> Iterator[bytes]:
    salt = os.urandom(_SALT_BYTES)
    cipher, numbers, waiting = _cipher(passphrase, salt), count(), b""
    yield MAGIC + salt
    for piece in pieces:
        waiting += piece
        while len(waiting) >= CHUNK_BYTES:
            yield cipher.encrypt(_nonce(next(numbers), False), waiting[:CHUNK_BYTES], MAGIC)
            waiting = waiting[CHUNK_BYTES:]
    yield cipher.encrypt(_nonce(next(numbers), True), waiting, MAGIC)


def decrypt(file: BinaryIO, passphrase: str, source: str) -> Iterator[bytes]:
    """The chunks, each checked. Only a stream that has been read to its end is whole."""
    if file.read(len(MAGIC)) != MAGIC:
        raise InputError(f"{source}: not a Palmgate backup")
    cipher = _cipher(passphrase, file.read(_SALT_BYTES).ljust(_SALT_BYTES))
    for number in count():
        sealed = file.read(CHUNK_BYTES + _TAG_BYTES)
        last = len(sealed) < CHUNK_BYTES + _TAG_BYTES
        try:
            yield cipher.decrypt(_nonce(number, last), sealed, MAGIC)
        except InvalidTag as error:
            cause = "the file is damaged or cut short; use another copy"
            if number == 0:
                cause = "wrong passphrase, or a damaged file"
            raise InputError(f"{source}: {cause}") from error
        if last:
            return


def _nonce(number: int, last: bool) -> bytes:
    return number.to_bytes(11) + bytes([last])


def _cipher(passphrase: str, salt: bytes) -> AESGCM:
    # Keyboards differ in how they send an accented letter.
    secret = unicodedata.normalize("NFC", passphrase).encode(errors="surrogatepass")
    return AESGCM(hash_secret_raw(secret, salt, _PASSES, _MEMORY_KIB, _LANES, 32, Type.ID))
