"""What the supervisor and the camera process say to each other, pickled over a socket pair."""

import pickle
import socket
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


class Request(Enum):
    FRAME = auto()
    """Send the next frame, or None when a recording has ended."""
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
        self._reader = end.makefile("rb")

    def send(self, message: object) -> None:
        self._end.sendall(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))

    def receive(self, limit_s: float | None = None) -> Any:
        """The next message. Silence for `limit_s`, even half-way through, is a TimeoutError."""
        self._end.settimeout(limit_s)
        return pickle.load(self._reader)

    def close(self) -> None:
        self._reader.close()
        self._end.close()
