"""The loop that relocks, serves the exit button and raises alarms. It touches only GPIO pins."""

import time
from collections.abc import Callable
from math import inf

from palmgate_device.door import feedback
from palmgate_device.door.doorway import Change, Doorway
from palmgate_device.door.view import Prompt
from palmgate_device.hardware.board import Board
from palmgate_device.settings import DoorSettings

POLL_S = 0.02
_PANEL_COLOURS = {"amber": {"red", "green"}, None: set()}


class Guard:
    """Other threads tell it what to show. Camera, store and network can't hold it up."""

    def __init__(self, board: Board, settings: DoorSettings, now: Callable[[], float]) -> None:
        self._board, self._now = board, now
        self.settings = settings
        self.lock = board.lock
        self.doorway = Doorway(board.read(), now())
        self.on_change: Callable[[Change], None] = lambda _: None
        """It must not block."""
        self.polled_at = now()
        self.lamp = False
        self._shown = (Prompt.READY, now())
        self._key_at = -inf
        self._panel: set[str] = set()

    def run(self, stopping: Callable[[], bool]) -> None:
        """Poll until told to stop. However that ends, the door is locked."""
        try:
            while not stopping():
                self.poll()
                time.sleep(POLL_S)
        finally:
            self.close()

    def poll(self) -> None:
        self.lock.tick()
        now, settings, doorway = self._now(), self.settings, self.doorway
        for change in doorway.update(self._board.read(), now, self.lock.unlocked, settings):
            if change is Change.EXIT_REQUESTED:
                self.unlock()
            self.on_change(change)
        prompt, since = self._shown
        on = feedback.lit(
            prompt, now - since, now - self._key_at, self.lock.unlocked, doorway.alarms
        )
        self._board.light(on | self._panel | ({"lamp"} if self.lamp else set()))
        self.polled_at = now

    def unlock(self) -> None:
        self.lock.unlock(self.settings.lock.seconds)

    def show(self, prompt: Prompt) -> None:
        if prompt is not self._shown[0]:
            self._shown = (prompt, self._now())

    def beep(self) -> None:
        self._key_at = self._now()

    def show_panel(self, colour: str | None, buzzer: bool) -> None:
        self._panel = _PANEL_COLOURS.get(colour, {str(colour)}) | ({"buzzer"} if buzzer else set())

    def close(self) -> None:
        self._board.close()
