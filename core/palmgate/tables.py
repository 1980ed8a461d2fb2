"""CSV as spreadsheets save it, and CSV that is safe to open in one."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from palmgate.errors import InputError

MAX_TABLE_BYTES = 50_000_000
_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 20
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


class NoHeaderError(InputError):
    """No row has the required columns."""


@dataclass(frozen=True)
class Row:
    """A row's line number, and its cells by column name in the form of `column_name`."""

    line: int
    cells: Mapping[str, str]


def column_name(heading: str) -> str:
    """One spelling for `Valid From`, `valid-from` and `valid_from`."""
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def read_table(content: bytes, source: str, required: Collection[str]) -> list[Row]:
    """The rows under the header, which is the first row that has the required columns."""
    if len(content) > MAX_TABLE_BYTES:
        raise InputError(f"{source}: over the limit of {MAX_TABLE_BYTES // 10**6} MB")
    try:
        text = content.decode("utf-8-sig")
        # The separator that really is in use splits the header into the most columns.
        readings = [_from_header(text, separator, required) for separator in _SEPARATORS]
        header, rows = max(readings, key=lambda reading: len(reading[0]))
        if not header:
            raise NoHeaderError(f"{source}: no header row with the columns {', '.join(required)}")
        if repeated := [name for name in header if name and header.count(name) > 1]:
            raise InputError(f"{source}: the column {repeated[0]} appears twice; remove one")
        return [_row(source, header, line, cells) for line, cells in rows]
    except UnicodeDecodeError as error:
        raise InputError(f"{source}: not UTF-8 text; save it as 'CSV UTF-8'") from error
    except csv.Error as error:
        raise InputError(f"{source}: not a CSV file: {error}") from error


def as_text(cell: str) -> str:
    """A cell that a spreadsheet shows, and doesn't run as a formula."""
    runs = cell.startswith(_FORMULA_STARTS) or cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if runs else cell


def _from_header(
    text: str, separator: str, required: Collection[str]
) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    for _, (_, cells) in zip(range(_HEADER_WITHIN_ROWS), rows, strict=False):
        header = [column_name(cell) for cell in cells]
        if set(required) <= set(header):
            return header, rows
    return [], rows


def _row(source: str, header: list[str], line: int, cells: list[str]) -> Row:
    if any(map(str.strip, cells[len(header) :])):
        raise InputError(f"{source}, line {line}: more cells than columns; is a quote missing?")
    padded = [cell.strip() for cell in cells] + [""] * len(header)
    return Row(line, dict(zip(header, padded, strict=False)))
