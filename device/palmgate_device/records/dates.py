"""Dates as people type them and spreadsheets save them. An ambiguous one is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from enum import StrEnum

from palmgate.errors import InputError

FIRST_DAY = date(1970, 1, 2)
_LONGEST_DATE = 60
_MIDNIGHT = re.compile(r"[ T](0?0:00(:00(\.0+)?)?Z?|12:00(:00)? ?AM)$", re.IGNORECASE)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b", re.IGNORECASE)
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b", re.IGNORECASE)
_PLAIN_FORMATS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")


class DateOrder(StrEnum):
    """How to read 01/02/2027."""

    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


_ORDERED_FORMATS = {
    DateOrder.DAY_FIRST: ("%d %m %Y", "%d %m %y"),
    DateOrder.MONTH_FIRST: ("%m %d %Y", "%m %d %y"),
}


def parse_date(text: str, order: DateOrder | None = None) -> date:
    readings = _readings(text)
    days = {day for each, day in readings.items() if order is None or each in (None, order)}
    if len(days) > 1:
        first, second = sorted(days)
        raise InputError(f"{text!r} could be {first} or {second}; write it in one of those ways")
    if not days:
        raise InputError(f"{text[:_LONGEST_DATE]!r} is not a date; write it like 2027-12-31")
    return days.pop()


def check_days(*days: date | None) -> None:
    """A browser's date field turns a typed 27 into the year 0027."""
    for day in filter(None, days):
        if day < FIRST_DAY:
            raise InputError(f"{day} is before {FIRST_DAY}; write the year in full")


def order_shown_by(texts: Iterable[str]) -> DateOrder | None:
    """The order of a file's dates, if some can be read only one way and none only the other."""
    shown = {next(iter(each)) for each in map(_readings, set(texts)) if len(each) == 1} - {None}
    return shown.pop() if len(shown) == 1 else None


def _readings(text: str) -> dict[DateOrder | None, date]:
    """What the text means in each order, or under None if it needs no order."""
    if len(text) > _LONGEST_DATE:
        return {}
    text = _ORDINAL.sub("", _WEEKDAY.sub("", _MIDNIGHT.sub("", text.strip())))
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    words = " ".join(re.split(r"[\s,./-]+", text.casefold())).strip().replace("sept ", "sep ")
    if plain := _first_fit(words, _PLAIN_FORMATS):
        return {None: plain}
    fits = {order: _first_fit(words, formats) for order, formats in _ORDERED_FORMATS.items()}
    return {order: day for order, day in fits.items() if day}


def _first_fit(words: str, formats: Iterable[str]) -> date | None:
    for each in formats:
        with suppress(ValueError):
            day = datetime.strptime(words, each).date()
            # strptime puts 69 to 99 in the last century, but a roster's 31/12/99 means "for ever".
            return day.replace(year=2000 + day.year % 100) if "%y" in each else day
    return None
