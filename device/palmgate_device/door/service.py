"""A whole running terminal: the guard, the door loop, keypads, control socket and console."""

import fcntl
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from palmgate.config import Config
from palmgate.errors import ConfigError, PalmgateError, StoreError
from palmgate.files import make_private_folder
from palmgate_device.bridges.site import open_bridges
from palmgate_device.control.server import ControlServer
from palmgate_device.door.companion import Companion, console_command
from palmgate_device.door.desk import told
from palmgate_device.door.guard import Guard
from palmgate_device.door.reloading import reload
from palmgate_device.door.remote import Remote
from palmgate_device.door.setup import MakeBridges, MakeCamera, Setup, configured_camera
from palmgate_device.door.terminal import Terminal
from palmgate_device.door.view import Part, Status
from palmgate_device.hardware.board import Board
from palmgate_device.hardware.clock import Clock, SystemClock
from palmgate_device.hardware.keyboard import Keyboard
from palmgate_device.hardware.notify import notify
from palmgate_device.hardware.pins import real_pins
from palmgate_device.hardware.relock import note_wiring, noted_wiring
from palmgate_device.records.log import KEEP_ALL
from palmgate_device.settings import DoorSettings

CLAIM_FILE = "run.lock"
TEND_S = 1.0
WIND_DOWN_S = 10.0


@dataclass(frozen=True)
class Parts:
    """The real hardware, unless a test or a demo passes in its own. No config can do that."""

    pins: Callable[[int | None], Any] = real_pins
    camera: MakeCamera = configured_camera
    bridges: MakeBridges = open_bridges
    clock: Clock = field(default_factory=SystemClock)
    keyboard: Callable[[Path, bool, Callable[[str], object]], Keyboard] = Keyboard


class Service:
    """Making one claims the pins, with the door locked. `run` serves until `stopping` is set."""

    def __init__(
        self, data_dir: Path, read_config: Callable[[], Config], parts: Parts | None = None
    ) -> None:
        self._data_dir, self._read_config, self._parts = data_dir, read_config, parts or Parts()
        self.stopping = False
        self.reload_wanted = False
        """Like `stopping`, a plain flag that a signal handler can set."""
        self.on_status: Callable[[Status], None] = lambda _: None
        self.on_rejected: Callable[[str], None] = lambda _: None
        """Told why a reload was rejected, since a signal has nobody to answer to."""
        self._keyboards: dict[Part, Keyboard] = {}
        self._console: Companion | None = None
        self._control: ControlServer | None = None
        self._served: Setup | None = None
        self._failure: BaseException | None = None
        setup, rejected = self._first_setup()
        clock = self._parts.clock
        with ExitStack() as held:
            _claim(data_dir, held)
            board = Board(setup.settings, self._parts.pins, clock.monotonic)
            held.callback(board.close)
            guard = Guard(board, setup.settings, clock.monotonic)
            self.terminal = Terminal(data_dir, setup, guard, clock)
            self.remote = Remote(self.terminal)
            self.terminal.desk.report(Part.CONFIG, rejected)
            self._note_wiring()
            self._held = held.pop_all()

    def run(self) -> None:
        """The calling thread guards the door, so a signal locks it whatever the door loop does."""
        loop = threading.Thread(target=self._loop, name="door", daemon=True)
        with self._held:
            loop.start()
            try:
                self.terminal.guard.run(lambda: self.stopping)
            finally:
                self.stopping = True
                notify("STOPPING=1")
                self.terminal.mailbox.wake()
                loop.join(WIND_DOWN_S)
        if self._failure:
            raise self._failure

    def reload(self, actor: str) -> Future[None]:
        def job() -> None:
            try:
                reload(self.terminal, self.remote, self._checked_setup, actor)
            except ConfigError as error:
                self.on_rejected(str(error))
                raise
            self._note_wiring()

        return self.terminal.mailbox.post(job)

    def _checked_setup(self) -> Setup:
        parts = self._parts
        return Setup.check(self._read_config(), parts.camera, parts.bridges)

    def _first_setup(self) -> tuple[Setup, str]:
        try:
            return self._checked_setup(), ""
        except Exception as error:
            # A slip in the config shows only at the next power cut. People must still get out.
            with suppress(OSError, ValidationError):
                last = DoorSettings.model_validate(noted_wiring(self._data_dir) or {})
                if last.lock.pin is not None:
                    # The site's own limits are unknown now, and the defaults may be tighter.
                    setup = Setup(last.model_copy(update={"log": KEEP_ALL}))
                    return setup, f"{told(error)}; only the exit button works until it is mended"
            raise

    def _note_wiring(self) -> None:
        settings = self.terminal.setup.settings
        noted = note_wiring(self._data_dir, settings.wiring()) or settings.lock.pin is None
        problem = f"{self._data_dir} can't be written, so `palmgate relock` can't find the lock"
        self.terminal.desk.report(Part.WIRING, "" if noted else problem)

    def _loop(self) -> None:
        terminal, tend_at = self.terminal, -inf
        try:
            terminal.start(self.remote)
            terminal.step()
            self._tend()
            notify("READY=1")
            while not self.stopping:
                if self.reload_wanted:
                    self.reload_wanted = False
                    self.reload("signal")
                rest_s = terminal.step()
                if time.monotonic() >= tend_at or self._served is not terminal.setup:
                    tend_at = time.monotonic() + TEND_S
                    self._tend()
                self.on_status(terminal.status())
                terminal.mailbox.wait(rest_s)
        except BaseException as error:
            self._failure = error
        finally:
            self.stopping = True
            self._wind_down()

    def _tend(self) -> None:
        """Keep the helpers in step with the setup, and feed the watchdog."""
        desk, setup = self.terminal.desk, self.terminal.setup
        if self._served is not setup:
            self._serve(setup)
        if self._control is None:
            self._listen()
        if self._console:
            self._console.tend()
        desk.report(Part.CONSOLE, self._console.problem if self._console else "")
        for part in (Part.KEYPAD, Part.CARD_READER):
            desk.report(part, self._keyboards[part].problem if part in self._keyboards else "")
        if Part.WIRING in desk.faults:
            self._note_wiring()
        if self.remote.alive:
            faults = ", ".join(desk.faults)
            notify("WATCHDOG=1", f"STATUS={f'At fault: {faults}' if faults else 'In service'}")

    def _serve(self, setup: Setup) -> None:
        wanted = {
            Part.KEYPAD: (setup.settings.keypad, False, self.remote.press),
            Part.CARD_READER: (setup.settings.card_reader, True, self.remote.card),
        }
        for part in [part for part, old in self._keyboards.items() if old.path != wanted[part][0]]:
            self._keyboards.pop(part).stop()
        for part, (path, whole_numbers, on_typed) in wanted.items():
            if path and part not in self._keyboards:
                self._keyboards[part] = self._parts.keyboard(path, whole_numbers, on_typed)
                self._keyboards[part].start()
        old, config = self._served.config if self._served else None, setup.config
        self._served = setup
        if config and (old is None or old.values != config.values):
            if self._console:
                self._console.stop()
            wanted_console = setup.console and setup.console.enabled
            command = console_command(self._data_dir, config.path)
            self._console = Companion(command) if wanted_console else None

    def _listen(self) -> None:
        try:
            self._control = ControlServer(self._data_dir, self.remote, self.reload)
            self.terminal.desk.report(Part.CONTROL, "")
        except OSError as error:
            self.terminal.desk.report(Part.CONTROL, f"{self._data_dir}: {error.strerror}")

    def _wind_down(self) -> None:
        with ExitStack() as each:
            for helper in (*self._keyboards.values(), self._console):
                if helper:
                    each.callback(helper.stop)
            if self._control:
                each.callback(self._control.close)
            self.terminal.stop()


def _claim(data_dir: Path, held: ExitStack) -> None:
    """Be the only terminal on this data directory."""
    try:
        make_private_folder(data_dir)
        descriptor = os.open(data_dir / CLAIM_FILE, os.O_RDONLY | os.O_CREAT, 0o644)
    except (OSError, StoreError):
        return  # The disk's fault is reported as the store's, while the exit button works.
    held.callback(os.close, descriptor)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        raise PalmgateError(
            f"a terminal is running on {data_dir} already; `palmgate status` shows it"
        ) from error
