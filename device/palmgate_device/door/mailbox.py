"""How other threads hand work to the door loop."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from math import inf
from typing import Any, TypeVar

from palmgate.errors import PalmgateError

Result = TypeVar("Result")
MOST_JOBS = 1000


class BusyError(PalmgateError):
    """The door loop didn't get to a request in time, and never will."""

    def __init__(self) -> None:
        super().__init__("the terminal is busy, so nothing was done; try again")


class Mailbox:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._jobs: deque[tuple[Callable[[], Any], float, Future[Any]]] = deque()
        self._arrived = threading.Event()

    def post(self, job: Callable[[], Result], within_s: float = inf) -> Future[Result]:
        """Ask for a job to be done, unless it would start later than this. It never blocks."""
        future: Future[Result] = Future()
        if len(self._jobs) >= MOST_JOBS:
            future.set_exception(BusyError())
        else:
            self._jobs.append((job, self._now() + within_s, future))
            self.wake()
        return future

    def wake(self) -> None:
        self._arrived.set()

    def wait(self, seconds: float) -> None:
        self._arrived.wait(seconds)

    def work(self) -> None:
        """Do the jobs that are here. An error goes to whoever asked."""
        self._arrived.clear()
        for _ in range(len(self._jobs)):
            job, deadline, future = self._jobs.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    if self._now() > deadline:
                        raise BusyError
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
