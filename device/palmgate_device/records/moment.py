"""The time as the records need it: two clocks, and whether the wall clock can be believed."""

import time
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cache
from pathlib import Path

DAY_SECONDS = 86_400


@dataclass(frozen=True)
class Moment:
    """One reading of the clocks."""

    wall: float
    """Seconds since 1970. It may jump."""
    monotonic: float
    """Seconds since boot."""
    boot: str
    """Tells one boot from the next."""
    trusted: bool | None
    """Whether `wall` can be believed. Only the door checks; other programs give None."""


@cache
def boot_id() -> str:
    """The kernel's name for this boot, where it has one."""
    path = Path("/proc/sys/kernel/random/boot_id")
    return path.read_text().strip() if path.exists() else ""


def system_moment() -> Moment:
    """The system's clocks, unchecked."""
    return Moment(time.time(), time.monotonic(), boot_id(), trusted=None)


def local_time(wall: float, zone: tzinfo | None) -> datetime:
    """An instant in a time zone, or with None in the system's."""
    return datetime.fromtimestamp(wall, zone).astimezone(zone)
