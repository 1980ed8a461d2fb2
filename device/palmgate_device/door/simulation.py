"""The real terminal on a scripted camera, mock pins and a clock that moves only when told to.

It has no threads and never sleeps, so the demo and the tests get the same run every time.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, Self

from gpiozero.pins.mock import MockFactory

from palmgate.config import Config
from palmgate.drawn import empty_scene
from palmgate.values import Frame, Image
from palmgate_device.camera.supervisor import CameraState, CameraStatus
from palmgate_device.door.bridge import Bridge
from palmgate_device.door.guard import POLL_S, Guard
from palmgate_device.door.remote import Remote
from palmgate_device.door.setup import Setup
from palmgate_device.door.terminal import Terminal
from palmgate_device.door.view import Prompt, Status
from palmgate_device.hardware.board import Board
from palmgate_device.hardware.clock import FakeClock

FRAMES_PER_S = 15
LOCK_PIN = 17
WIRING = {
    "lock": {"pin": LOCK_PIN, "unlock_level": "high"},
    "inputs": {"exit_button": 27, "contact": 22, "tamper": 23},
    "outputs": {"green": 24, "red": 25, "blue": 16, "buzzer": 12, "lamp": 13},
}
RESULTS = frozenset(
    {Prompt.GRANTED, Prompt.REFUSED, Prompt.NOT_ALLOWED, Prompt.WAIT, Prompt.OUT_OF_SERVICE}
)


class ScriptedCamera:
    """Gives the next frame of whatever it was told to show, and after that an empty scene."""

    def __init__(self, clock: FakeClock) -> None:
        self.status = CameraStatus(CameraState.READY, live=True)
        self._clock = clock
        self._empty = cycle([empty_scene()])
        self._frames: Iterator[Image] = self._empty

    def show(self, frames: Iterable[Image] = ()) -> None:
        self._frames = iter(frames)

    def start(self) -> None:
        pass

    def stop(self) -> None:
        pass

    def read(self, limit_s: float) -> Frame | None:
        if self.status.state is not CameraState.READY:
            return None
        image = next(self._frames, None)
        return Frame(next(self._empty) if image is None else image, self._clock.monotonic())


class Simulation:
    """Whatever the config wires up, nothing real is touched: no pin, keypad or bridge."""

    def __init__(
        self,
        data_dir: Path,
        config: Config,
        clock: FakeClock | None = None,
        pins: Any = None,
        bridges: Sequence[Bridge] = (),
    ) -> None:
        self.clock, self.pins = clock or FakeClock(), pins or MockFactory()
        self.camera = ScriptedCamera(self.clock)
        self._bridges = list(bridges)
        setup = self.checked(config)
        self._wired = setup.settings.pins
        board = Board(setup.settings, lambda _: self.pins, self.clock.monotonic)
        for switch in {"inputs.contact", "inputs.tamper"} & self._wired.keys():
            self.pin(switch).drive_low()
        guard = Guard(board, setup.settings, self.clock.monotonic)
        self.terminal = Terminal(data_dir, setup, guard, self.clock)
        self.remote = Remote(self.terminal)
        self.on_step: Callable[[Status], None] = lambda _: None
        self.terminal.start(self.remote)
        self.step()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.terminal.guard.close()
        self.terminal.stop()

    def checked(self, config: Config) -> Setup:
        return Setup.check(config, lambda *_: self.camera, lambda _: self._bridges)

    @property
    def status(self) -> Status:
        return self.terminal.status()

    def pin(self, key: str) -> Any:
        """The mock pin of a key in the [door] table, such as "lock.pin"."""
        return self.pins.pin(self._wired[key])

    def step(self, seconds: float = 1 / FRAMES_PER_S) -> None:
        self.clock.seconds += seconds
        self.terminal.guard.poll()
        self.terminal.step()
        self.terminal.guard.poll()
        self.on_step(self.status)

    def wait(self, seconds: float, until: Callable[[Status], object] = lambda _: False) -> None:
        """Let time pass, a frame at a time."""
        end = self.clock.seconds + seconds
        while self.clock.seconds < end and not until(self.status):
            self.step()

    def attempt(self, keys: str = "", frames: Iterable[Image] = (), card: str = "") -> Prompt:
        """Show a card, type, hold up a hand, and take it away at the answer."""
        self.camera.show(frames)
        if card:
            self.remote.card(card)
        self.remote.press(keys)
        self.step()
        limit_s = self.terminal.setup.settings.attempt_seconds + 1
        self.wait(limit_s, until=lambda status: status.screen.prompt in RESULTS)
        self.camera.show()
        return self.status.screen.prompt

    def press_exit(self) -> None:
        button = self.pin("inputs.exit_button")
        for drive in (button.drive_low, button.drive_high):
            drive()
            self.step(POLL_S)
            self.step()
