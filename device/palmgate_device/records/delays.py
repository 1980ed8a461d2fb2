"""Waits after repeated failures, for each person and for the terminal. They outlast a restart."""

from collections.abc import Callable
from dataclasses import dataclass

from palmgate.store.database import Store
from palmgate_device.records.credentials import Claim
from palmgate_device.records.moment import DAY_SECONDS, Moment
from palmgate_device.records.odometer import Odometer


@dataclass(frozen=True)
class Backoff:
    """A wait that starts at some number of failures, and doubles with each one up to a limit."""

    from_failure: int
    first_seconds: float
    longest_seconds: float
    forgotten_after_seconds: float

    def seconds(self, failures: int) -> float:
        if failures < self.from_failure:
            return 0.0
        doublings = min(failures - self.from_failure, 32)
        return min(self.first_seconds * 2.0**doublings, self.longest_seconds)


PERSON = Backoff(3, first_seconds=5, longest_seconds=900, forgotten_after_seconds=DAY_SECONDS)
TERMINAL = Backoff(5, first_seconds=2, longest_seconds=30, forgotten_after_seconds=900)
"""Short, since a prankster's failures make everyone wait."""
_TERMINAL_SUBJECT = "terminal"


class Delays:
    """An unknown code is slowed as a person is, so that the waits don't tell which codes exist."""

    def __init__(self, store: Store, now: Callable[[], Moment]) -> None:
        self._store, self._now, self._odometer = store, now, Odometer(store)

    def remaining(self, claim: Claim | None = None) -> float:
        """Seconds until the terminal, and whoever makes this claim, may try again."""
        seconds, waits = self._odometer.read(self._now()), [0.0]
        for subject, _, backoff in _subjects(claim):
            failures, since = self._failures(subject, backoff, seconds)
            waits.append(backoff.seconds(failures) - since)
        return max(waits)

    def failed(self, claim: Claim | None = None) -> None:
        with self._store.transaction():
            seconds = self._odometer.save(self._now())
            forgotten = seconds - PERSON.forgotten_after_seconds
            self._store.rows("DELETE FROM failures WHERE odometer < ?", [forgotten])
            for subject, person_id, backoff in _subjects(claim):
                failures, _ = self._failures(subject, backoff, seconds)
                self._store.rows(
                    """INSERT OR REPLACE INTO failures
                        VALUES (?, (SELECT id FROM people WHERE id = ?), ?, ?)""",
                    [subject, person_id, failures + 1, seconds],
                )

    def clear(self, person_id: int) -> None:
        """Forget a person's failures, and the terminal's."""
        query = "DELETE FROM failures WHERE person_id = ? OR subject = ?"
        self._store.rows(query, [person_id, _TERMINAL_SUBJECT])

    def _failures(self, subject: str, backoff: Backoff, seconds: float) -> tuple[int, float]:
        """How many there were in a row, and the seconds since the last."""
        query = "SELECT count, odometer FROM failures WHERE subject = ? AND odometer > ?"
        rows = self._store.rows(query, [subject, seconds - backoff.forgotten_after_seconds])
        return (rows[0][0], max(seconds - rows[0][1], 0)) if rows else (0, 0)


def _subjects(claim: Claim | None) -> list[tuple[str, int | None, Backoff]]:
    terminal = (_TERMINAL_SUBJECT, None, TERMINAL)
    if claim is None:
        return [terminal]
    if claim.person is None:
        return [terminal, (claim.digest.hex(), None, PERSON)]
    return [terminal, (f"person {claim.person.id}", claim.person.id, PERSON)]
