"""The clocks, and whether the wall clock can be believed: a Pi may boot into any date."""

import ctypes
import json
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from palmgate.files import write_private
from palmgate_device.records.moment import Moment, boot_id

NTP, HARDWARE, ADMINISTRATOR = "NTP", "hardware clock", "administrator"
VOUCHER_FILE = "clock.json"
AGREEMENT_S = 60.0
"""Two clocks that differ by less tell the same time, as far as a schedule goes."""
CORRECTION_S = 2.0
"""NTP may step a good clock back a little, to just before the last event."""
_TIME_ERROR = 5
_TIMEX_BYTES = 512


class Clock(Protocol):
    @property
    def boot(self) -> str: ...

    def monotonic(self) -> float: ...

    def wall(self) -> float: ...

    def source(self) -> str | None:
        """What, other than an administrator, says that the wall clock is right."""


class SystemClock:
    def __init__(self, root: Path = Path("/")) -> None:
        self._root = root
        self.boot = boot_id()

    def monotonic(self) -> float:
        return time.monotonic()

    def wall(self) -> float:
        return time.time()

    def source(self) -> str | None:
        if (self._root / "run/systemd/timesync/synchronized").exists() or _kernel_synchronised():
            return NTP
        # A Pi 5 has a hardware clock even without its battery. It then starts at 1970, while the
        # system's clock starts at the last shutdown, so only agreement shows a clock that ran on.
        for path in self._root.glob("sys/class/rtc/rtc*/since_epoch"):
            with suppress(OSError, ValueError):
                if abs(int(path.read_text()) - self.wall()) < AGREEMENT_S:
                    return HARDWARE
        return None


def _kernel_synchronised() -> bool:
    """Any NTP client tells the kernel. With a zeroed request, adjtimex only reads."""
    if sys.platform != "linux":
        return False
    state = ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES))
    return bool(0 <= state < _TIME_ERROR)


@dataclass
class FakeClock:
    """Time that passes only when it is told to."""

    seconds: float = 1000.0
    offset: float = 1_800_000_000.0
    """Change it to make the wall clock jump."""
    vouched_by: str | None = NTP
    boot: str = "simulated"

    def monotonic(self) -> float:
        return self.seconds

    def wall(self) -> float:
        return self.seconds + self.offset

    def source(self) -> str | None:
        return self.vouched_by


class Trust:
    """A source vouches for one setting of the wall clock. Trust ends with a jump or a reboot."""

    def __init__(self, clock: Clock, data_dir: Path) -> None:
        self._clock, self._path = clock, data_dir / VOUCHER_FILE
        self._vouched: tuple[str, float] | None = None
        self.not_before = 0.0
        """The time of the last event that was logged on a trusted clock."""
        with suppress(OSError, ValueError, TypeError):
            boot, offset = json.loads(self._path.read_bytes())
            if boot == clock.boot != "":
                self._vouched = (ADMINISTRATOR, float(offset))

    @property
    def source(self) -> str | None:
        """Why the clock is trusted, or None."""
        too_early = self._clock.wall() < self.not_before - CORRECTION_S
        return None if too_early else self._voucher()

    def now(self) -> Moment:
        clock = self._clock
        return Moment(clock.wall(), clock.monotonic(), clock.boot, self.source is not None)

    def look_for_source(self) -> None:
        if self._voucher() is None and (source := self._clock.source()):
            self._vouched = (source, self._offset())

    def vouch(self) -> None:
        """An administrator says that the clock is right, even if it is before the last event."""
        self._vouched, self.not_before = (ADMINISTRATOR, self._offset()), 0.0
        with suppress(OSError):  # Then the trust ends with this process, which is safe.
            write_private(self._path, json.dumps([self._clock.boot, self._offset()]).encode())

    def _voucher(self) -> str | None:
        source, offset = self._vouched or (None, 0.0)
        return source if abs(self._offset() - offset) < AGREEMENT_S else None

    def _offset(self) -> float:
        return self._clock.wall() - self._clock.monotonic()
