"""Which lights and sounds go with each prompt and alarm."""

from collections.abc import Collection
from dataclasses import dataclass
from math import inf

from palmgate_device.door.view import Alarm, Prompt

KEY_BEEP_S = 0.04


@dataclass(frozen=True)
class _Beat:
    """On for `on` seconds in every `period`, until `end`."""

    on: float = 1.0
    period: float = 1.0
    end: float = inf

    def at(self, seconds: float) -> bool:
        return seconds < self.end and seconds % self.period < self.on


_STEADY, _SLOW, _FAST, _WINK = _Beat(), _Beat(0.5, 1), _Beat(0.1, 0.2), _Beat(0.1, 2)
_YES = {"green": _STEADY, "buzzer": _Beat(end=0.2)}
_NO = {"red": _STEADY, "buzzer": _Beat(0.1, 0.2, end=0.6)}
_PATTERNS: dict[Prompt, dict[str, _Beat]] = {
    Prompt.READY: {},
    Prompt.READY_FOR_HAND: {},
    Prompt.SHOW_HAND: {"blue": _STEADY},
    Prompt.OPEN_FINGERS: {"blue": _FAST},
    Prompt.CLOSE_FINGERS: {"blue": _FAST, "red": _FAST},
    Prompt.OPEN_HAND: {"blue": _FAST},
    Prompt.CLOSE_HAND: {"blue": _FAST, "red": _FAST},
    Prompt.ENTER_CODE: {"blue": _SLOW},
    Prompt.MOVE_HAND: {"blue": _STEADY},
    Prompt.OTHER_HAND: {"blue": _SLOW, "buzzer": _Beat(end=0.1)},
    Prompt.TAKE_HAND_AWAY: {},
    Prompt.SHOW_CARD: {"blue": _SLOW},
    Prompt.ASKING_PANEL: {"blue": _SLOW},
    Prompt.GRANTED: _YES,
    Prompt.ENROLLED: {"blue": _STEADY, "buzzer": _Beat(0.1, 0.2, end=0.4)},
    Prompt.REFUSED: _NO,
    Prompt.NOT_ALLOWED: _NO,
    Prompt.NOT_ENROLLED: _NO,
    Prompt.WAIT: {"red": _SLOW},
    Prompt.OUT_OF_SERVICE: {"red": _WINK},
}


def lit(
    prompt: Prompt, shown_for: float, since_key: float, unlocked: bool, alarms: Collection[Alarm]
) -> set[str]:
    """The names of the outputs that are on at this moment."""
    on = {name for name, beat in _PATTERNS[prompt].items() if beat.at(shown_for)}
    if since_key < KEY_BEEP_S:
        on.add("buzzer")
    if unlocked:
        on.add("green")
    if alarms and _SLOW.at(shown_for):
        on |= {"red", "buzzer"}
    return on
