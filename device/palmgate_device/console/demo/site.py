"""A small office to try things on, and the buttons that send visitors to its door."""

import secrets
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from fastapi import FastAPI

from palmgate.config import Config
from palmgate.drawn import DrawnHand
from palmgate.errors import PalmgateError
from palmgate.gate import Gate
from palmgate_device.console.app import console_app
from palmgate_device.console.context import Console
from palmgate_device.console.demo.visitors import VisitorCamera
from palmgate_device.console.screen import screen_app
from palmgate_device.console.server import LOOPBACK, serving
from palmgate_device.control import Control
from palmgate_device.door.service import Parts, Service
from palmgate_device.door.setup import configured_camera
from palmgate_device.door.view import Prompt
from palmgate_device.operations import Operations
from palmgate_device.records import Records

ACTOR = "demo"
START_SECONDS = 120
_HANG_UPS = (signal.SIGTERM, signal.SIGHUP)
"""They end the demo as Ctrl-C does, or a closed window would leave a real hand on the disk."""
_ADA, _STRANGER, _FIRST_NEWCOMER = DrawnHand(0), DrawnHand(1), 2
_ENROLLED_SHOTS = 4
_BUTTONS = {
    "ada": "Ada comes in",
    "stranger": "A stranger tries her code",
    "new": "Show a new hand",
}


@dataclass(frozen=True)
class _Bar:
    """What the demo adds to the top of a page."""

    visitors: dict[str, str]
    other_name: str
    other_address: str


class Demo:
    """A running terminal with Ada enrolled. Its console has no administrator yet."""

    def __init__(self, console: Console, camera: VisitorCamera, code: str) -> None:
        self.console, self.camera, self.code = console, camera, code
        self.address = f"http://{LOOPBACK}:{console.settings.port}"
        self.screen_address = f"http://{LOOPBACK}:{console.settings.screen_port}"
        self._newcomers: dict[str, DrawnHand] = {}
        self._newest = ""

    def visit(self, visitor: Literal["ada", "stranger", "new"]) -> None:
        """The new hand belongs to whoever is being enrolled, or else was last."""
        status = self.console.door.status()
        if visitor == "new":
            self._newest = status.enrolment.name if status.enrolment else self._newest
            unused = DrawnHand(_FIRST_NEWCOMER + len(self._newcomers))
            self.camera.present(self._newcomers.setdefault(self._newest, unused))
            return
        self.camera.present(_ADA if visitor == "ada" else _STRANGER)
        if status.screen.prompt is not Prompt.SHOW_HAND:
            self.console.door.press(f"{self.code}#")

    def with_buttons(self, app: FastAPI, other_name: str, other_address: str) -> FastAPI:
        app.state.demo = _Bar(_BUTTONS, other_name, other_address)
        app.post("/api/demo/{visitor}", status_code=204, include_in_schema=False)(self.visit)
        return app


def serve(port: int = 8080, webcam: bool = False) -> None:
    """Run until Ctrl-C, in a data directory that is thrown away. The screen is on the next port."""
    for number in _HANG_UPS:
        signal.signal(number, _interrupt)
    with (
        suppress(KeyboardInterrupt),
        TemporaryDirectory(prefix="palmgate-demo-") as folder,
        running_demo(Path(folder), port, port + 1, webcam) as demo,
    ):
        accounts, password = demo.console.accounts, secrets.token_hex(6)
        accounts.set_up(accounts.start_set_up(), ACTOR, password)
        print(f"Console      {demo.address}   name: {ACTOR}   password: {password}")
        print(f"Door screen  {demo.screen_address}   Ada's code: {demo.code}")
        print("The lock is simulated, and nothing is kept. Ctrl-C stops it.", flush=True)
        threading.Event().wait()


@contextmanager
def running_demo(
    data_dir: Path, port: int, screen_port: int, webcam: bool = False, **door: object
) -> Iterator[Demo]:
    """`door` changes keys of the [door] table."""
    config = Config(
        {
            "capture": {"plugin": "webcam"},
            "door": {"name": "Front door", "attempt_seconds": 20, **door},
            # The console runs in this process, where the buttons can reach the camera.
            "console": {"enabled": False, "port": port, "screen_port": screen_port},
        }
    )
    camera = VisitorCamera(configured_camera(config, True) if webcam else None)
    demo = Demo(Console(data_dir, config), camera, _furnish(data_dir, config))
    pages = demo.with_buttons(console_app(demo.console), "Door screen", demo.screen_address)
    screen = demo.with_buttons(screen_app(demo.console), "Console", demo.address)
    with visited_terminal(data_dir, config, camera), serving(demo.console, pages, screen):
        yield demo


@contextmanager
def visited_terminal(data_dir: Path, config: Config, camera: VisitorCamera) -> Iterator[None]:
    """The real terminal, in a thread, on this computer's clock."""
    service = Service(
        data_dir, lambda: config, Parts(camera=lambda *_: camera, bridges=lambda *_: [])
    )
    service.on_status = camera.follow
    thread = threading.Thread(target=service.run, name="terminal")
    thread.start()
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _vouched(Control(data_dir)):
            if time.monotonic() > deadline or not thread.is_alive():
                raise PalmgateError("the demo's terminal didn't start; run `palmgate doctor`")
            time.sleep(0.05)
        yield
    finally:
        service.stopping = True
        thread.join()


def _interrupt(*_: object) -> None:
    for number in _HANG_UPS:
        signal.signal(number, signal.SIG_IGN)  # A second one must not cut the clearing up short.
    raise KeyboardInterrupt


def _vouched(door: Control) -> bool:
    with suppress(PalmgateError):
        return bool(door.status().clock_source or door.trust_clock(ACTOR))
    return False


def _furnish(data_dir: Path, config: Config) -> str:
    """Some rules and people. Gives Ada's code."""
    with Gate(data_dir, config) as gate:
        office = Operations(Records(gate.store), ACTOR)
        office.rules.set_schedule("Office hours", "Mon-Fri 07:00-19:00; Sat 09:00-13:00")
        office.rules.set_schedule("Night shift", "Mon-Fri 21:00-05:00")
        office.rules.set_group("Staff", "Office hours")
        office.rules.set_group("Cleaners", "Night shift")
        office.rules.set_group("Keyholders", None)
        office.rules.add_holiday(date(date.today().year + 1, 1, 1), name="New Year")
        photos = [_ADA.photo(shot) for shot in range(_ENROLLED_SHOTS)]
        office.enroll(gate, "Ada", photos, consent=True)
        office.people.set_groups("Ada", ["Keyholders"])
        return office.people.issue_code("Ada")
