"""The exit button, door contact and tamper switch: debouncing and alarms, with no I/O."""

from dataclasses import dataclass
from enum import StrEnum
from math import inf

from palmgate_device.door.view import Alarm
from palmgate_device.settings import DoorSettings

DEBOUNCE_S = 0.05
LATE_PUSH_S = 1.0
"""A door that was moving as it relocked parts from its contact a moment later."""


class Change(StrEnum):
    EXIT_REQUESTED = "exit_requested"
    OPENED = "opened"
    CLOSED = "closed"
    DOOR_ALARM_ENDED = "door_alarm_ended"
    FORCED_OPEN = "forced_open"
    HELD_OPEN = "held_open"
    TAMPERED = "tampered"
    TAMPER_ENDED = "tamper_ended"


@dataclass(frozen=True)
class Levels:
    """What the switches read. One that isn't wired reads False."""

    exit_pressed: bool = False
    door_open: bool = False
    tampered: bool = False


class _Debounced:
    def __init__(self, value: bool) -> None:
        self.value = value
        self._differs_since = inf

    def flipped(self, level: bool, now: float) -> bool:
        self._differs_since = inf if level == self.value else min(self._differs_since, now)
        if now - self._differs_since < DEBOUNCE_S:
            return False
        self.value, self._differs_since = level, inf
        return True


class Doorway:
    """Turns readings of the switches into changes and alarms."""

    def __init__(self, first: Levels, now: float) -> None:
        # A button that is stuck or shorted from the start must not release the door at each start.
        self._exit = _Debounced(first.exit_pressed)
        self._contact = _Debounced(first.door_open)
        self._tamper = _Debounced(False)
        self._opened_at, self._released_at = now, -inf
        self.alarms: frozenset[Alarm] = frozenset()

    @property
    def door_open(self) -> bool:
        return self._contact.value

    def update(
        self, levels: Levels, now: float, released: bool, settings: DoorSettings
    ) -> list[Change]:
        """Take in a reading. `released` says that the door may be opened now."""
        changes = []
        if released:
            self._released_at = now
        if self._exit.flipped(levels.exit_pressed, now) and self._exit.value:
            changes.append(Change.EXIT_REQUESTED)
        if self._contact.flipped(levels.door_open, now):
            changes += self._opened(now, settings) if self.door_open else self._closed()
        overdue = now - max(self._opened_at, self._released_at) >= settings.held_open_seconds
        if self.door_open and overdue and Alarm.HELD_OPEN not in self.alarms:
            self.alarms |= {Alarm.HELD_OPEN}
            changes.append(Change.HELD_OPEN)
        if self._tamper.flipped(levels.tampered, now):
            self.alarms ^= {Alarm.TAMPER}
            changes.append(Change.TAMPERED if self._tamper.value else Change.TAMPER_ENDED)
        return changes

    def _opened(self, now: float, settings: DoorSettings) -> list[Change]:
        self._opened_at = now
        if now - self._released_at <= LATE_PUSH_S or not settings.forced_open_alarm:
            return [Change.OPENED]
        self.alarms |= {Alarm.FORCED_OPEN}
        return [Change.FORCED_OPEN]

    def _closed(self) -> list[Change]:
        ended = self.alarms & {Alarm.FORCED_OPEN, Alarm.HELD_OPEN}
        self.alarms -= ended
        return [Change.CLOSED, Change.DOOR_ALARM_ENDED] if ended else [Change.CLOSED]
