"""Which unlock commands count: only one that was sent just now, and only once.

MQTT can't show that a message waited in the sender, in a bridge between brokers or in a stalled
connection. So the command is the time at which it was sent, in seconds since 1970.
"""

import re
from math import inf

MOST_BEHIND_S = 3.0
MOST_AHEAD_S = 2.0
"""The sender's clock may differ a little from the door's."""
_TIME = re.compile(rb"\s*\d{1,12}(\.\d{1,9})?\s*")


class UnlockCommands:
    def __init__(self, now: float) -> None:
        # What an earlier run obeyed a moment ago may be dated up to this time.
        self._spent = now + MOST_AHEAD_S
        self._listening_since = inf

    def listening(self, now: float) -> None:
        """The connection is new. Whatever was sent before it has been waiting somewhere."""
        self._listening_since = now
        self._spent = min(self._spent, now + MOST_AHEAD_S)  # The clock may have been set back.

    def refusal(self, payload: bytes | bytearray, replayed: bool, now: float | None) -> str | None:
        """Why not to obey, or None after taking the command. `now` is None if it is in doubt."""
        if replayed:
            return "it is retained or redelivered"
        if not _TIME.fullmatch(payload):
            return "it must be the time in seconds, as `date +%s.%N` gives it"
        if now is None:
            return "the door's clock can't be trusted"
        sent = float(payload)
        if not now - MOST_BEHIND_S <= sent <= now + MOST_AHEAD_S:
            return (
                f"its time is {sent - now:+.0f} s from the door's: it waited, or a clock is wrong"
            )
        if sent <= max(self._spent, self._listening_since):
            return "it is a repeat, or older than the connection"
        self._spent = sent
        return None
