"""A simulated door with people on it, and cheap stand-ins for the frames of their hands."""

import sqlite3
from contextlib import closing, suppress
from functools import cache
from itertools import count, cycle

import numpy as np

from palmgate.config import Config
from palmgate.contracts import Finding
from palmgate.drawn import DrawnHand
from palmgate.gate import Gate
from palmgate.store.database import DATABASE_FILE, Store
from palmgate.values import Hint, Sighting
from palmgate_device.door.simulation import WIRING, Simulation
from palmgate_device.operations import Operations
from palmgate_device.records import Records
from palmgate_plugins.liveness.finger_motion import FingerMotion
from palmgate_plugins.roi.palm import PalmFinder

ADA, BEN, STRANGER, NEWCOMER = 1, 2, 3, 4
CARDS = {"ada": "0004711", "cleo": "00AB12"}
SHOTS = 8
TOKEN_SHAPE = (24, 32)
SQUARE = np.array([[0, 0], [100, 0], [100, 100], [0, 100]], float)


def token(seed, shot=0, moving=True, jump=False):
    """A tiny frame that only says which hand it shows, and whether it moves or has jumped."""
    frame = np.full(TOKEN_SHAPE, 60, np.uint8)
    frame[:, 4 * (shot % 4) :][:, :12] = 200
    frame[0, :4] = seed, shot % SHOTS, moving, jump
    return frame


def hand(seed, moving=True):
    return (token(seed, shot, moving) for shot in count())


@cache
def crop(seed, shot):
    return DrawnHand(seed).crop(shot)


def _find(self, frame, previous=None):
    if frame.shape != TOKEN_SHAPE:
        return Hint.NO_HAND
    seed, shot, _, jump = frame[0, :4].tolist()
    tracked = previous is not None and not jump
    return Sighting((crop(seed, shot),), (SQUARE + 5 * shot,), tracked=tracked)


class _Check:
    """Wants three moving frames, and takes no notice of a broken track: the door must."""

    def __init__(self):
        self._moves = 0

    def observe(self, frame, sighting, seconds):
        moving = isinstance(sighting, Sighting) and bool(frame[0, 2])
        self._moves += moving
        return Finding.NO_OBJECTION if moving and self._moves >= 3 else Finding.OPEN_FINGERS


def use_tokens(patch):
    """Stand in for the hand models and the finger measure. Extraction and matching stay real."""
    patch.setattr(PalmFinder, "find", _find)
    patch.setattr(PalmFinder, "prepare", lambda self, download: None)
    patch.setattr(FingerMotion, "begin", lambda self: _Check())
    # Setting the reserve aside takes longer than most of these tests.
    patch.setattr("palmgate_device.records.reserve.Reserve.refill", lambda self: None)


def populate(data_dir):
    """ada has a hand and a card, ben a hand, and cleo a card instead. Gives their codes."""
    with Gate(data_dir, Config()) as gate:
        office = Operations(Records(gate.store), "test")
        for name, seed in (("ada", ADA), ("ben", BEN)):
            office.enroll(gate, name, [gate.pipeline.look(token(seed, shot)) for shot in (0, 1)])
        office.people.add("cleo")
        office.people.set_card_and_code("cleo", True)
        for name, card in CARDS.items():
            office.people.set_card(name, card)
        return {name: office.people.issue_code(name) for name in ("ada", "ben", "cleo")}


def wired(**door):
    return Config({"door": {**WIRING, "card_reader": "/nowhere", "attempt_seconds": 3, **door}})


class Door(Simulation):
    """With an administrator's own connection, as the command line would have."""

    def __init__(self, data_dir, codes, config, **options):
        self.data_dir, self.codes = data_dir, codes
        self.office = Operations(Records(Store(data_dir)), "test")
        self._logged_before = len(logged(data_dir))
        super().__init__(data_dir, config, **options)

    def close(self):
        super().close()
        self.office.records.store.close()

    def enter(self, name, seed, moving=True):
        return self.attempt(f"{self.codes[name]}#", hand(seed, moving))

    def done(self, future):
        self.step()
        return future.result(0)

    @property
    def history(self):
        """Every level that the lock's pin has had."""
        return [each.state for each in self.pin("lock.pin").states]

    def log(self, *events):
        """(event, name, reason) of what the door has logged."""
        entries = logged(self.data_dir)[self._logged_before :]
        return [entry for entry in entries if not events or entry[0] in events]


def logged(data_dir):
    """The log as another process finds it on the disk."""
    query = """SELECT event, name, reason FROM events
        LEFT JOIN people ON people.id = person_id ORDER BY events.id"""
    with closing(sqlite3.connect(data_dir / DATABASE_FILE)) as connection:
        return connection.execute(query).fetchall()


class Disk:
    """Makes SQLite itself fail on the connections that are opened from now on."""

    def __init__(self, patch):
        self._fault, self._connections = None, []
        set_up = Store._set_up

        def remembered(store):
            self._connections.append(store.db.conn)
            self._apply(store.db.conn)
            set_up(store)

        patch.setattr(Store, "_set_up", remembered)

    def fail(self, fault):
        """With "read-only" no write starts, with "commit" none ends, and None mends it."""
        self._fault = fault
        for connection in self._connections:
            with suppress(sqlite3.ProgrammingError):
                self._apply(connection)

    def _apply(self, connection):
        def authorise(action, what, *_):
            commits = (action, what) == (sqlite3.SQLITE_TRANSACTION, "COMMIT")
            return sqlite3.SQLITE_DENY if commits and self._fault == "commit" else sqlite3.SQLITE_OK

        connection.execute(f"PRAGMA query_only = {self._fault == 'read-only'}")
        connection.set_authorizer(authorise)


def still(seed):
    return cycle([token(seed, moving=False)])
