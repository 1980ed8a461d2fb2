"""Weekly hours, in the door's local time, and the way that people write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from palmgate.errors import InputError

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DAY_MINUTES = 24 * 60
MAX_HOURS_LENGTH = 2_000

_DAY_SETS = {"daily": "mon-sun", "weekdays": "mon-fri", "weekends": "sat-sun"}
_TIME = r"(\d{1,2})(?:[:.](\d\d))? ?(am|pm)?"
_RANGE = re.compile(rf"{_TIME}-{_TIME}")
_EXAMPLE = "write hours like 'Mon-Fri 08:00-18:00' or 'Sat,Sun 22:00-06:00'"


@dataclass(frozen=True, order=True)
class Span:
    """Hours that start on one day of the week, and may run past midnight into the next."""

    day: int
    """0 is Monday."""
    start: int
    """Minutes after that day's midnight."""
    end: int
    """The first minute outside the span; over DAY_MINUTES if it is overnight."""

    def started_on(self, local: datetime) -> date | None:
        """The date on which the span began, if it covers this local time."""
        days_ago = (local.weekday() - self.day) % len(DAYS)
        minute = days_ago * DAY_MINUTES + local.hour * 60 + local.minute
        return local.date() - timedelta(days_ago) if self.start <= minute < self.end else None

    @property
    def times(self) -> str:
        end = self.end if self.end <= DAY_MINUTES else self.end - DAY_MINUTES
        return "-".join(f"{minute // 60:02}:{minute % 60:02}" for minute in (self.start, end))


def parse_hours(text: str) -> tuple[Span, ...]:
    """Read lines such as `Mon-Fri 08:00-12:00, 13:00-18:00`. A semicolon also ends a line."""
    if len(text) > MAX_HOURS_LENGTH:
        raise InputError(f"a schedule's hours have at most {MAX_HOURS_LENGTH:,} characters")
    lines = [line.strip() for line in re.split(r"[;\n]", text) if line.strip()]
    if not lines:
        raise InputError(f"a schedule needs hours; {_EXAMPLE}")
    return tuple(sorted({span for line in lines for span in _line(line)}))


def describe_hours(spans: Iterable[Span]) -> list[str]:
    """The fewest lines that `parse_hours` reads back as these spans."""
    return [f"{_describe_days(days)} {times}" for times, days in days_by_times(spans).items()]


def days_by_times(spans: Iterable[Span]) -> dict[str, list[int]]:
    days: dict[str, list[int]] = {}
    for span in sorted(spans):
        days.setdefault(span.times, []).append(span.day)
    return days


def _line(line: str) -> list[Span]:
    plain = re.sub(r" ?(?:[-\u2013\u2014]|\bto\b) ?", "-", " ".join(line.casefold().split()))
    parts = re.fullmatch(r"([a-z][a-z, -]*?):? ?(\d.*)", plain)
    if parts is None:
        raise InputError(f"{line!r}: {_EXAMPLE}")
    days = [day for part in re.findall(r"[a-z-]+", parts[1]) for day in _days(part, line)]
    ranges = [_range(part.strip(), line) for part in parts[2].split(",")]
    return [Span(day, start, end) for day in days for start, end in ranges]


def _days(text: str, line: str) -> list[int]:
    first, dash, last = _DAY_SETS.get(text, text).partition("-")
    start, end = _day(first, line), _day(last if dash else first, line)
    return [(start + step) % len(DAYS) for step in range((end - start) % len(DAYS) + 1)]


def _day(text: str, line: str) -> int:
    for number, name in enumerate(DAYS):
        if len(text) >= 2 and name.casefold().startswith(text):
            return number
    raise InputError(f"{line!r}: {text!r} is not a day; {_EXAMPLE}")


def _range(text: str, line: str) -> tuple[int, int]:
    times = _RANGE.fullmatch(text)
    if times is None:
        raise InputError(f"{line!r}: {_EXAMPLE}")
    start, end = _minutes(line, *times.groups()[:3]), _minutes(line, *times.groups()[3:])
    if start in (end, DAY_MINUTES):
        raise InputError(f"{line!r}: the hours are empty; a whole day is 00:00-24:00")
    # '9-5' and '1-5' end in the afternoon. On the 24-hour clock they would open the door at night.
    halves = bool(times[3]) + bool(times[6])
    all_night = end < start < 13 * 60 and len(text) < len("00:00-00:00")
    small_hours = start < 7 * 60 and end < 13 * 60 and not text.startswith("0")
    maybe_afternoon = all_night or small_hours
    if halves == 1 or (halves == 0 and maybe_afternoon):
        raise InputError(f"{line!r}: morning or evening? Use the 24-hour clock, as in 09:00-17:00")
    return start, end if end > start else end + DAY_MINUTES


def _minutes(line: str, hours: str, minutes: str | None, half: str | None) -> int:
    hour, minute = int(hours), int(minutes or 0)
    if minute > 59 or hour * 60 + minute > DAY_MINUTES or (half and not 1 <= hour <= 12):
        raise InputError(f"{line!r}: there is no such time of day")
    return (hour % 12 + 12 * (half == "pm") if half else hour) * 60 + minute


def _describe_days(days: list[int]) -> str:
    runs: list[list[str]] = []
    for day in days:
        if day - 1 not in days:
            runs.append([])
        runs[-1].append(DAYS[day][:3])
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(run) for run in runs)
