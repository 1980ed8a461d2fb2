"""A backup's content: a line of JSON with the files' names and sizes, then the files."""

import fcntl
import json
import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from palmgate.errors import InputError, StoreError
from palmgate.files import locked
from palmgate.store.database import DATABASE_FILE, KEY_FILE, Store
from palmgate_device.records.envelope import CHUNK_BYTES, check_passphrase, decrypt, encrypt
from palmgate_device.records.reserve import Reserve

CALIBRATIONS = "*.calibration.json"
DAMAGED_FOLDER = "damaged"
"""Where a restore puts a database that it could not read."""
_SCRATCH_PREFIX = ".scratch-"
_FILE_NAMES = re.compile(rf"{DATABASE_FILE}|{KEY_FILE}|[^/\0]+\.calibration\.json")


def pack(store: Store, passphrase: str) -> Iterator[bytes]:
    """Take a snapshot now, and give its encrypted chunks as they are asked for."""
    check_passphrase(passphrase)
    Reserve(store.data_dir).require_room(store.path.stat().st_size, "for a backup's snapshot")
    with store.errors(), scratch(store.data_dir) as folder, ExitStack() as opened:
        # Streaming from the database itself would keep erasures in its journal meanwhile.
        with closing(sqlite3.connect(folder / DATABASE_FILE)) as snapshot:
            snapshot.execute("PRAGMA synchronous=OFF")
            store.db.conn.backup(snapshot)
            if not is_sound(snapshot):
                raise StoreError(f"{store.path}: damaged, so not backed up; restore a good backup")
        paths = [store.data_dir / KEY_FILE, *store.data_dir.glob(CALIBRATIONS)]
        paths.append(folder / DATABASE_FILE)
        # An open file outlives its name, so a download that is dropped leaves nothing behind.
        files = {path.name: opened.enter_context(path.open("rb")) for path in paths}
        return encrypt(_content(files, opened.pop_all()), passphrase)


def unpack(file: BinaryIO, passphrase: str, source: str, folder: Path) -> None:
    """Write a backup's files into an empty folder."""
    chunks = decrypt(file, passphrase, source)
    header, _, waiting = next(chunks).partition(b"\n")
    sizes = _sizes(header, source)
    Reserve(folder).require_room(3 * sum(sizes.values()), "to restore this backup")
    for name, size in sizes.items():
        with (folder / name).open("xb") as target:
            for chunk in chain([waiting], chunks):
                wanted = size - target.tell()
                target.write(chunk[:wanted])
                waiting = chunk[wanted:]
                if len(chunk) >= wanted:
                    break
            if target.tell() != size:
                raise InputError(f"{source}: {name} is cut short; use another backup")
    if waiting or any(chunks):
        raise InputError(f"{source}: not a Palmgate backup")


def is_sound(connection: sqlite3.Connection) -> bool:
    """Whether every page of a database can be read."""
    try:
        return connection.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False


@contextmanager
def scratch(data_dir: Path) -> Iterator[Path]:
    """A private folder for a copy of the data. It is locked for as long as it is in use."""
    _sweep_scratch(data_dir)
    with ExitStack() as stack:
        with locked(data_dir):
            made = tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=data_dir)
            outer = Path(stack.enter_context(made))
            stack.enter_context(locked(outer))
        # A store locks its own folder when it opens.
        (outer / "files").mkdir(mode=0o700)
        yield outer / "files"


def remove_copies(data_dir: Path) -> None:
    """After an erasure. Nobody can be taken out of a damaged database, so all of that goes."""
    shutil.rmtree(data_dir / DAMAGED_FOLDER, ignore_errors=True)
    _sweep_scratch(data_dir)


def _sweep_scratch(data_dir: Path) -> None:
    """Delete any copy that a power cut left behind, since erasure wouldn't reach it."""
    with locked(data_dir):
        for folder in data_dir.glob(f"{_SCRATCH_PREFIX}*"):
            with suppress(OSError), locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                shutil.rmtree(folder)


def _content(files: Mapping[str, BinaryIO], opened: ExitStack) -> Iterator[bytes]:
    with opened:
        sizes = {name: os.fstat(file.fileno()).st_size for name, file in files.items()}
        yield json.dumps(sizes).encode() + b"\n"
        for file in files.values():
            yield from iter(partial(file.read, CHUNK_BYTES), b"")


def _sizes(header: bytes, source: str) -> dict[str, int]:
    with suppress(ValueError, RecursionError):
        sizes = json.loads(header)
        if (
            isinstance(sizes, dict)
            and {DATABASE_FILE, KEY_FILE} <= set(sizes)
            and all(_FILE_NAMES.fullmatch(name) for name in sizes)
            and all(isinstance(size, int) and size >= 0 for size in sizes.values())
        ):
            return sizes
    raise InputError(f"{source}: not a Palmgate backup")
