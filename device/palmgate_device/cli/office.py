"""What the commands on the records share: the operations, and input and output for them."""

import getpass
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar

import typer

from palmgate.errors import InputError
from palmgate_device.cli.common import Site

if TYPE_CHECKING:
    from palmgate.store.database import Store
    from palmgate_device.operations import Operations

Member = TypeVar("Member", bound=StrEnum)

MAX_SECRET_LENGTH = 1_000


def actor() -> str:
    """Who the log names for a command."""
    try:
        user = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):
        user = f"user {os.getuid()}"
    return f"{user} (command line)"


@contextmanager
def operations(site: Site, store: "Store | None" = None) -> Iterator["Operations"]:
    """The operations on the site's data, through a store of their own unless one is given."""
    from palmgate.store.database import Store
    from palmgate_device.operations import Operations
    from palmgate_device.records import Records
    from palmgate_device.settings import DoorSettings

    door = site.config().table("door", DoorSettings)
    with nullcontext(store) if store else closing(Store(site.data_dir)) as opened:
        yield Operations(Records(opened, zone=door.zone, limits=door.log), actor())


def day(text: str | None) -> date | None:
    from palmgate_device.records.dates import parse_date

    return None if text is None else parse_date(text)


def choice(options: type[Member], text: str) -> Member:
    """An option's value. Typer could check it, but only if help imported the records."""
    for member in options:
        if member == text.casefold():
            return member
    raise InputError(f"{text!r} is not one of {', '.join(options)}")


def secret(prompt: str, twice: bool = False) -> str:
    """Typed without echo, or one line of standard input, so that it is in no shell history."""
    if sys.stdin.isatty():
        return str(typer.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))
    line = sys.stdin.readline(MAX_SECRET_LENGTH + 1).rstrip("\r\n")
    if not 0 < len(line) <= MAX_SECRET_LENGTH:
        raise InputError(f"{prompt}: type it at a terminal, or give one line on standard input")
    return line


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """An owner-only file that isn't there yet, of which an error leaves no part."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError as error:
        raise InputError(f"{path} is there already; choose another name") from error
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
    except BaseException:
        path.unlink()
        raise
