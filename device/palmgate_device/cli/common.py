"""What every command shares: the global options, exit codes and safe printing."""

import json
import sys
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from palmgate.config import Config
    from palmgate.gate import Gate

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Name = Annotated[str, typer.Argument(metavar="NAME")]


class Exit(IntEnum):
    OK = 0
    NO_MATCH = 1
    ERROR = 2
    NO_HAND = 3


@dataclass(frozen=True)
class Site:
    """Where the config and the data are. Commands find it in `context.obj`."""

    config_path: Path | None
    data_dir: Path

    def config(self) -> "Config":
        from palmgate.config import load_config

        return load_config(self.config_path)

    def gate(self) -> "Gate":
        from palmgate.gate import Gate

        return Gate(self.data_dir, self.config())


def printable(text: str) -> str:
    """Text on one line that can't drive the terminal, whoever typed it."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def say_table(header: list[str], rows: list[list[str]]) -> None:
    """Columns that line up, fast enough for a million rows and plain enough for grep."""
    lines = [[printable(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))
