"""What the bridges have in common."""

import threading
import time
from collections.abc import Mapping
from math import inf

from palmgate_device.door.bridge import Port
from palmgate_device.door.view import Status
from palmgate_device.records.log import Entry

STOP_WITHIN_S = 1.0
SETTLE_S = 10.0
"""A peer that hasn't answered this soon after the start is not yet a fault."""


class BaseBridge:
    """A bridge whose work runs in a thread of its own, so that the door waits on no peer."""

    name: str
    is_output: bool

    def __init__(self, *settings: object) -> None:
        self.settings = settings
        """Equal for two bridges that would behave alike."""
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self._settled_at = inf
        self._crash = ""

    @property
    def problem(self) -> str:
        """What is wrong and what to do, or nothing."""
        return self._crash or (self._trouble() if time.monotonic() >= self._settled_at else "")

    def start(self, port: Port) -> None:
        self._port = port
        self._settled_at = time.monotonic() + SETTLE_S
        self._thread = threading.Thread(target=self._guarded, name=self.name, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join(STOP_WITHIN_S)

    def on_status(self, status: Status) -> None:
        pass

    def on_event(self, entry: Entry) -> None:
        pass

    def on_timing(self, seconds: Mapping[str, float]) -> None:
        pass

    def _run(self) -> None:
        """Work until `_stopping` is set."""
        raise NotImplementedError

    def _trouble(self) -> str:
        raise NotImplementedError

    def _guarded(self) -> None:
        try:
            self._run()
        except Exception as error:
            self._crash = f"it stopped on {error!r}; restart the terminal"
            raise
