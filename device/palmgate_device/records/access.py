"""The access rule: may this person come in at this time? No I/O."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime

from palmgate_device.records.vocabulary import Reason
from palmgate_device.records.week import Span, describe_hours


@dataclass(frozen=True)
class Schedule:
    """Named weekly hours."""

    name: str
    spans: tuple[Span, ...]
    on_holidays: bool = False

    @property
    def hours(self) -> str:
        return "; ".join(describe_hours(self.spans))


@dataclass(frozen=True)
class Holiday:
    """Days, both ends included, on which schedules are closed."""

    first: date
    last: date
    name: str = ""


@dataclass(frozen=True)
class Access:
    """All that limits one person. The default is no limit."""

    suspended: bool = False
    valid_from: date | None = None
    valid_until: date | None = None
    schedules: tuple[Schedule | None, ...] = ()
    """One for each of their groups, of which any will do. None is a group with no schedule."""


def refusal(access: Access, holidays: Collection[Holiday], local: datetime | None) -> Reason | None:
    """Why not, or None. `local` is the time at the door, or None if the clock isn't trusted."""
    if access.suspended:
        return Reason.SUSPENDED
    schedules = [] if None in access.schedules else [each for each in access.schedules if each]
    if not (schedules or access.valid_from or access.valid_until):
        return None
    if local is None:
        return Reason.CLOCK_UNTRUSTED
    if access.valid_from and local.date() < access.valid_from:
        return Reason.NOT_YET_VALID
    if access.valid_until and local.date() > access.valid_until:
        return Reason.EXPIRED
    return _off_schedule(schedules, holidays, local) if schedules else None


def _off_schedule(
    schedules: list[Schedule], holidays: Collection[Holiday], local: datetime
) -> Reason | None:
    reason = Reason.OUTSIDE_SCHEDULE
    for schedule in schedules:
        # A night shift belongs to the day on which it starts, so midnight never cuts one short.
        for day in filter(None, (span.started_on(local) for span in schedule.spans)):
            if schedule.on_holidays or not any(each.first <= day <= each.last for each in holidays):
                return None
            reason = Reason.HOLIDAY
    return reason
