"""What the routes share."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Annotated

import fastapi
from fastapi import Depends, Request

from palmgate.config import Config
from palmgate.errors import StoreError
from palmgate.store.database import Store
from palmgate_device.console.accounts import Accounts
from palmgate_device.console.sessions import Sessions, Throttle
from palmgate_device.console.settings import ConsoleSettings
from palmgate_device.control import Control
from palmgate_device.door.view import Preview
from palmgate_device.operations import Operations
from palmgate_device.records import Records
from palmgate_device.records.profiles import Profile
from palmgate_device.records.vocabulary import Event
from palmgate_device.settings import DoorSettings

PREVIEW_SECONDS = 0.15
LARGEST_ID = 2**63 - 1


class Console:
    """One console's settings, accounts and line to the door."""

    def __init__(
        self, data_dir: Path, config: Config, monotonic: Callable[[], float] = time.monotonic
    ) -> None:
        self.data_dir, self._monotonic = data_dir, monotonic
        self.settings = config.table("console", ConsoleSettings)
        self.door_settings = config.table("door", DoorSettings)
        self.config = config
        """The terminal starts the console afresh whenever it takes up another config."""
        self.door = Control(data_dir)
        self.accounts = Accounts(data_dir)
        self.sessions = Sessions(self.accounts, monotonic)
        self.throttle = Throttle(monotonic)
        self._preview: tuple[float, Preview | None] = (-PREVIEW_SECONDS, None)
        self._preview_lock = threading.Lock()

    @contextmanager
    def operations(self, actor: str) -> Iterator[Operations]:
        """Opened for one request, so that the console never holds a key that a restore replaced."""
        door = self.door_settings
        with closing(Store(self.data_dir)) as store:
            yield Operations(Records(store, zone=door.zone, limits=door.log), actor)

    def note(self, actor: str, event: Event, detail: str = "") -> None:
        """Log a change to the accounts, which goes ahead even when the database has failed."""
        with suppress(StoreError), self.operations(actor) as office:
            office.note(event, detail=detail)

    def preview(self) -> Preview | None:
        """All viewers share a frame, so that three cost the door no more than one."""
        with self._preview_lock:
            if self._monotonic() - self._preview[0] >= PREVIEW_SECONDS:
                self._preview = (self._monotonic(), self.door.preview())
            return self._preview[1]


async def _console(request: Request) -> Console:
    console: Console = request.app.state.console
    return console


async def _actor(request: Request) -> str:
    return str(request.state.caller.actor)


Site = Annotated[Console, Depends(_console)]
Actor = Annotated[str, Depends(_actor)]


def _office(console: Site, actor: Actor) -> Iterator[Operations]:
    with console.operations(actor) as office:
        yield office


Office = Annotated[Operations, Depends(_office)]


def _person(
    office: Office, person_id: Annotated[int, fastapi.Path(ge=1, le=LARGEST_ID)]
) -> Profile:
    return office.people.with_id(person_id)


Person = Annotated[Profile, Depends(_person)]
