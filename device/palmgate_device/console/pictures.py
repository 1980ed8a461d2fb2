"""A schedule, laid out for the picture of its week and for its form."""

from dataclasses import dataclass

from palmgate_device.records.access import Schedule
from palmgate_device.records.week import DAY_MINUTES, DAYS, days_by_times


@dataclass(frozen=True)
class Bar:
    """Open hours within one day, in percent of the day."""

    left: float
    width: float


@dataclass(frozen=True)
class FormRow:
    days: tuple[int, ...]
    start: str
    end: str


def week_bars(schedule: Schedule) -> list[list[Bar]]:
    """For each day of the week. An overnight span has a bar in two days."""
    week: list[list[Bar]] = [[] for _ in DAYS]
    for span in schedule.spans:
        today = (span.day, span.start, min(span.end, DAY_MINUTES))
        tomorrow = ((span.day + 1) % len(DAYS), 0, span.end - DAY_MINUTES)
        for day, start, end in (today, tomorrow):
            if end > start:
                week[day].append(Bar(100 * start / DAY_MINUTES, 100 * (end - start) / DAY_MINUTES))
    return week


def form_rows(schedule: Schedule) -> list[FormRow]:
    """A browser's time field has no 24:00, so the end of the day is 00:00."""
    return [
        FormRow(tuple(days), *times.replace("24:00", "00:00").split("-"))
        for times, days in days_by_times(schedule.spans).items()
    ]
