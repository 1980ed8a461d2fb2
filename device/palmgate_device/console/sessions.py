"""Log-ins: how fast they may be tried, and how long they last. A restart ends them all."""

import math
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from palmgate.errors import PalmgateError
from palmgate.store.people import folded_name
from palmgate_device.console.accounts import Accounts, Administrator, digest
from palmgate_device.records.delays import Backoff

IDLE_SECONDS = 30 * 60
LONGEST_SECONDS = 12 * 3_600
MAX_SESSIONS = 1_000
MAX_TRACKED = 10_000
BY_ADDRESS = Backoff(5, first_seconds=5, longest_seconds=900, forgotten_after_seconds=3_600)
BY_NAME = Backoff(10, first_seconds=5, longest_seconds=60, forgotten_after_seconds=3_600)
"""Gentler, so that one guesser, slowed by their address, can't shut an administrator out."""
QUEUE_SECONDS = 2.0
REPORT_SECONDS = 60
"""Failures are logged at most this often, so that guessing can't flood the log."""


class TooManyTriesError(PalmgateError):
    """Log-ins are coming too fast."""

    def __init__(self, seconds: float) -> None:
        self.seconds = math.ceil(seconds)
        super().__init__(f"too many tries; wait {self.seconds} seconds")


@dataclass
class Session:
    administrator: Administrator
    csrf: str
    started: float
    used: float


class Sessions:
    """A session also ends when its administrator is removed, or gets a new password."""

    def __init__(self, accounts: Accounts, monotonic: Callable[[], float]) -> None:
        self._accounts, self._monotonic = accounts, monotonic
        self._sessions: dict[str, Session] = {}
        self._lock = threading.Lock()

    def start(self, administrator: Administrator) -> str:
        secret, now = secrets.token_urlsafe(32), self._monotonic()
        with self._lock:
            self._sessions[digest(secret)] = Session(administrator, secrets.token_hex(), now, now)
            if len(self._sessions) > MAX_SESSIONS:
                del self._sessions[next(iter(self._sessions))]
        return secret

    def find(self, secret: str, in_use: bool) -> Session | None:
        """A page that only refreshes itself is not `in_use`, and keeps no session alive."""
        session, now = self._sessions.get(digest(secret)), self._monotonic()
        if (
            session is None
            or now - session.used > IDLE_SECONDS
            or now - session.started > LONGEST_SECONDS
            or session.administrator not in self._accounts.administrators()
        ):
            return None
        if in_use:
            session.used = now
        return session

    def end(self, secret: str) -> None:
        with self._lock:
            self._sessions.pop(digest(secret), None)


class Throttle:
    """Lets one password be checked at a time, since each takes 64 MiB, and slows guessing."""

    def __init__(self, monotonic: Callable[[], float]) -> None:
        self._monotonic, self._turn = monotonic, threading.Lock()
        self._failures: dict[tuple[Backoff, str], tuple[int, float]] = {}
        self._unreported, self._reported_at = 0, -math.inf

    @contextmanager
    def attempt(self, address: str, name: str) -> Iterator[None]:
        """The attempt has failed if the block raises."""
        subjects = [(BY_ADDRESS, address), (BY_NAME, folded_name(name))]
        if not self._turn.acquire(timeout=QUEUE_SECONDS):
            raise TooManyTriesError(QUEUE_SECONDS)
        try:
            self._count(subjects)
            yield
            for subject in subjects:
                self._failures.pop(subject, None)
        finally:
            self._turn.release()

    def failures_to_report(self) -> int:
        """Note a failure, and say how many to log now, which is often none."""
        self._unreported += 1
        if self._monotonic() - self._reported_at < REPORT_SECONDS:
            return 0
        count, self._unreported, self._reported_at = self._unreported, 0, self._monotonic()
        return count

    def _count(self, subjects: list[tuple[Backoff, str]]) -> None:
        now, counts = self._monotonic(), {}
        for backoff, key in subjects:
            count, last = self._failures.get((backoff, key), (0, now))
            if (wait := last + backoff.seconds(count) - now) > 0:
                raise TooManyTriesError(wait)
            counts[backoff, key] = 0 if now - last > backoff.forgotten_after_seconds else count
        for subject, count in counts.items():
            self._failures.pop(subject, None)
            self._failures[subject] = (count + 1, now)
        while len(self._failures) > MAX_TRACKED:
            del self._failures[next(iter(self._failures))]
