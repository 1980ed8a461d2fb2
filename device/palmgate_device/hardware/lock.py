"""The lock's relay, and the timer that locks it again."""

import threading
from collections.abc import Callable
from math import inf
from typing import Any


def relay(pin: int, unlock_level: str, pins: Any) -> Any:
    """Claim the relay's pin at the level that locks."""
    from gpiozero import OutputDevice

    high = unlock_level == "high"
    return OutputDevice(pin, active_high=high, initial_value=False, pin_factory=pins)


class Lock:
    """Any thread may unlock it. One that waits on nothing else must keep calling `tick`."""

    def __init__(self, output: Any | None, monotonic: Callable[[], float]) -> None:
        """Without an output, the lock is simulated."""
        self._output, self._monotonic = output, monotonic
        self._mutex = threading.Lock()
        self._relock_at = -inf
        self._closed = False
        self.unlocked = False

    def unlock(self, seconds: float) -> None:
        with self._mutex:
            if not self._closed:
                self._relock_at = self._monotonic() + seconds
                self.unlocked = True  # First, so that a write which fails halfway is undone too.
                if self._output is not None:
                    self._output.on()

    def tick(self) -> None:
        """Lock if it is time to."""
        with self._mutex:
            if self.unlocked and self._monotonic() >= self._relock_at:
                self._lock()

    def close(self) -> None:
        """Lock for good: a grant that is still under way comes too late."""
        with self._mutex:
            if not self._closed:
                self._closed = True
                self._lock()
                if self._output is not None:
                    self._output.close()

    def _lock(self) -> None:
        if self._output is not None:
            self._output.off()
        self.unlocked = False
