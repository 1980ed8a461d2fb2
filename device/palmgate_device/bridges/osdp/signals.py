"""The panel's LED and buzzer commands, as what is on at any moment."""

from dataclasses import dataclass
from math import inf

from osdp import BuzzerControlCode, LEDColor, TemporaryLEDControlCode, commands

COUNT_S = 0.1
"""OSDP's unit of time."""
COLOURS = {
    LEDColor.Black: None,
    LEDColor.Red: "red",
    LEDColor.Green: "green",
    LEDColor.Amber: "amber",
}
OTHER_COLOUR = "blue"


@dataclass(frozen=True)
class _Blink:
    on: str | None = None
    off: str | None = None
    on_count: int = 0
    off_count: int = 0
    start: float = 0.0
    end: float = -inf

    def at(self, now: float) -> str | None:
        period = self.on_count + self.off_count
        if now >= self.end or not period:
            return None
        return self.on if (now - self.start) / COUNT_S % period < self.on_count else self.off


class Signals:
    """It has no clock of its own: every call is given the time, in seconds."""

    def __init__(self) -> None:
        self._permanent = self._temporary = self._buzzer = _Blink()

    def at(self, now: float) -> tuple[str | None, bool]:
        """The LED's colour, and whether the buzzer sounds."""
        led = self._temporary if now < self._temporary.end else self._permanent
        return led.at(now), bool(self._buzzer.at(now))

    def led(self, command: commands.LED, now: float) -> None:
        if temporary := command.temporary:
            runs = temporary.control_code == TemporaryLEDControlCode.Set
            self._temporary = _led(temporary, now, now + runs * temporary.timer_count * COUNT_S)
        if command.permanent:
            self._permanent = _led(command.permanent, now, inf)

    def buzzer(self, command: commands.Buzzer, now: float) -> None:
        self._buzzer = _Blink()
        if command.control_code == BuzzerControlCode.DefaultTone:
            counts = (command.on_count, command.off_count)
            end = now + command.rep_count * sum(counts) * COUNT_S if command.rep_count else inf
            self._buzzer = _Blink("tone", None, *counts, now, end)


def _led(
    state: commands.TemporaryLEDParams | commands.PermanentLEDParams, start: float, end: float
) -> _Blink:
    on, off = (COLOURS.get(colour, OTHER_COLOUR) for colour in (state.on_color, state.off_color))
    return _Blink(on, off, state.on_count, state.off_count, start, end)
