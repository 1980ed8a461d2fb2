"""What the supervisor and the camera process say to each other, pickled over a socket pair."""

import pickle
import socket
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


class Request(Enum):
    FRAME = auto()
    """Send the next frame, or None when a recording has ended, with any time of its own."""
    CHECK = auto()
    """Take a frame to show that the camera works, and send None."""


@dataclass(frozen=True)
class Loading:
    """The process is still importing libraries, which is slow from an SD card and is no hang."""


@dataclass(frozen=True)
class Opened:
    live: bool


@dataclass(frozen=True)
class Failed:
    problem: str


class Line:
    """One end of the socket pair."""

    def __init__(self, end: socket.socket) -> None:
        self._end = end
        self._reader, self._writer = end.makefile("rb"), end.makefile("wb")

    def send(self, message: object) -> None:
        # Into a file, unlike into bytes, a frame's pixels go without being copied.
        pickle.dump(message, self._writer, pickle.HIGHEST_PROTOCOL)
        self._writer.flush()

    def receive(self, limit_s: float | None = None) -> Any:
        """The next message. Silence for `limit_s`, even half-way through, is a TimeoutError."""
        self._end.settimeout(limit_s)
        return pickle.load(self._reader)

    def close(self) -> None:
        for part in (self._reader, self._writer, self._end):
            with suppress(OSError):  # The writer may hold what a dead process never took.
                part.close()
