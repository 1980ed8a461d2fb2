"""Operations on schedules, groups and holidays."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from palmgate_device.operations.clerk import Clerk
from palmgate_device.records.access import Holiday, Schedule
from palmgate_device.records.rules import Rules
from palmgate_device.records.vocabulary import Event
from palmgate_device.records.week import parse_hours


class RuleOperations(Clerk):
    """Setting a schedule or a group adds it, or replaces the one of that name."""

    def set_schedule(self, name: str, hours: str, on_holidays: bool = False) -> Schedule:
        schedule = Schedule(name, parse_hours(hours), on_holidays)
        holidays = "; open on holidays" if on_holidays else ""
        with self._logged(f"schedule {name!r}: {schedule.hours}{holidays}") as rules:
            rules.put_schedule(schedule)
        return schedule

    def remove_schedule(self, name: str) -> None:
        with self._logged(f"schedule {name!r} removed") as rules:
            rules.remove_schedule(name)

    def set_group(self, name: str, schedule: str | None) -> None:
        hours = "any time" if schedule is None else f"schedule {schedule!r}"
        with self._logged(f"group {name!r}: {hours}") as rules:
            rules.put_group(name, schedule)

    def remove_group(self, name: str) -> None:
        with self._logged(f"group {name!r} removed") as rules:
            rules.remove_group(name)

    def add_holiday(self, first: date, last: date | None = None, name: str = "") -> Holiday:
        holiday = Holiday(first, last or first, name)
        with self._logged(f"holiday from {first} to {holiday.last}") as rules:
            rules.add_holiday(holiday)
        return holiday

    def remove_holiday(self, first: date) -> None:
        with self._logged(f"holiday from {first} removed") as rules:
            rules.remove_holiday(first)

    @contextmanager
    def _logged(self, detail: str) -> Iterator[Rules]:
        with self.records.transaction():
            yield self.records.rules
            self.note(Event.RULES_CHANGED, detail=detail)
