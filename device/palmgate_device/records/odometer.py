"""Time that has surely passed, across restarts. Delays and the log's age are measured on it.

It counts running time, which no clock setting can change. Time spent switched off counts only
between two trusted readings of the wall clock, and only up to a limit.
"""

from palmgate.store.database import Store
from palmgate_device.records.moment import DAY_SECONDS, Moment

LONGEST_BREAK_SECONDS = 4 * DAY_SECONDS
"""A long weekend. It is also the most that one wrong clock can add."""
_OVERTAKEN_SECONDS = 60


class Odometer:
    """Seconds that never run backwards and never jump."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def read(self, now: Moment) -> float:
        ((boot, monotonic, seconds, trusted_boot, trusted_wall, trusted_seconds),) = (
            self._store.rows("SELECT * FROM odometer")
        )
        # Another process may have saved a reading that was taken just after this one.
        same_boot = boot == now.boot and now.monotonic >= monotonic - _OVERTAKEN_SECONDS
        seconds += max(now.monotonic - monotonic, 0) if same_boot else now.monotonic
        if now.trusted and trusted_boot not in (None, now.boot):
            switched_off = min(now.wall - trusted_wall, LONGEST_BREAK_SECONDS)
            seconds = max(seconds, trusted_seconds + switched_off)
        return float(seconds)

    def save(self, now: Moment) -> float:
        """Read it and write the reading down, as part of a transaction that writes anyway."""
        seconds = self.read(now)
        self.set(now, seconds)
        if now.trusted:
            self._store.rows(
                "UPDATE odometer SET trusted_boot = ?, trusted_wall = ?, trusted_seconds = ?",
                [now.boot, now.wall, seconds],
            )
        return seconds

    def set(self, now: Moment, seconds: float) -> None:
        """Count on from a reading, such as one that was taken on another device."""
        self._store.rows(
            "UPDATE odometer SET boot = ?, monotonic = ?, seconds = ?",
            [now.boot, now.monotonic, seconds],
        )

    def last_trusted_time(self) -> float:
        """When the last event was logged on a trusted clock. An earlier time is wrong."""
        return float(self._store.rows("SELECT trusted_wall FROM odometer")[0][0])
