import io
import json
import os

import pytest

from palmgate.errors import InputError
from palmgate_device.records import envelope
from palmgate_device.records.backup import unpack
from palmgate_device.records.envelope import CHUNK_BYTES, decrypt, encrypt
from support.office import PASSPHRASE


@pytest.fixture(autouse=True)
def cheap_key(monkeypatch):
    monkeypatch.setattr(envelope, "_MEMORY_KIB", 64)


def opened(chunks, passphrase=PASSPHRASE):
    return b"".join(decrypt(io.BytesIO(b"".join(chunks)), passphrase, "file"))


@pytest.mark.parametrize("size", [0, 1, CHUNK_BYTES - 1, CHUNK_BYTES, 2 * CHUNK_BYTES + 1])
def test_any_length_comes_back(size):
    content = os.urandom(size)
    assert opened(encrypt([content[:5], content[5:]], PASSPHRASE)) == content


def test_accents_may_be_typed_either_way():
    assert opened(encrypt([b"x"], "caf\u00e9 au lait!"), "cafe\u0301 au lait!") == b"x"


def test_every_change_is_noticed():
    header, first, second, last = encrypt([os.urandom(2 * CHUNK_BYTES + 9)], PASSPHRASE)
    for chunks in (
        [header[:-3]],
        [header, first, second],
        [header, first, last],
        [header, second, first, last],
        [header, first, second, last, b"!"],
        [header, first, bytes([second[0] ^ 1]) + second[1:], last],
    ):
        with pytest.raises(InputError, match="damaged"):
            opened(chunks)
    with pytest.raises(InputError, match="wrong passphrase"):
        opened([header, first, second, last], "another passphrase")


def test_a_backup_cannot_name_files_outside_its_folder(tmp_path):
    sizes = {"palmgate.db": 0, "palmgate.key": 0, "../x.calibration.json": 0}
    file = io.BytesIO(b"".join(encrypt([json.dumps(sizes).encode() + b"\n"], PASSPHRASE)))
    with pytest.raises(InputError, match="not a Palmgate backup"):
        unpack(file, PASSPHRASE, "file", tmp_path)
    assert not list(tmp_path.iterdir())
