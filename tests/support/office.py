"""Records on a clock that a test controls."""

from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from palmgate.store.database import Store
from palmgate_device.operations import Operations
from palmgate_device.records import Records
from palmgate_device.records.log import Filter
from palmgate_device.records.moment import Moment

BERLIN = ZoneInfo("Europe/Berlin")
PASSPHRASE = "seven green lanterns"


class Clock:
    """It starts at noon on a Monday, in Berlin."""

    def __init__(self):
        self.moment = Moment(datetime(2027, 3, 1, 12, tzinfo=BERLIN).timestamp(), 100, "1", True)

    def __call__(self):
        return self.moment

    def wait(self, seconds):
        self.change(wall=self.moment.wall + seconds, monotonic=self.moment.monotonic + seconds)

    def jump(self, seconds):
        self.change(wall=self.moment.wall + seconds)

    def set(self, text):
        self.change(wall=datetime.fromisoformat(text).timestamp())

    def reboot(self, off_seconds=0):
        self.change(wall=self.moment.wall + off_seconds, monotonic=0, boot=self.moment.boot + "+")

    def change(self, **fields):
        self.moment = replace(self.moment, **fields)


@contextmanager
def opened_office(data_dir, clock=None, limits=None):
    with closing(Store(data_dir)) as store:
        yield Operations(Records(store, clock or Clock(), BERLIN, limits), "tester")


def add_cardholder(office, name, card):
    """Someone who can be admitted without the recogniser. Gives their id and their code."""
    with office.records.transaction():
        person = office.people.add(name)
        office.people.set_card(name, card)
        office.people.set_card_and_code(name, True)
        return person.id, office.people.issue_code(name)


def logged(office, **wanted):
    """The log, oldest first."""
    return list(office.records.log.stream(Filter(**wanted)))[::-1]


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def fill(office, people, events):
    """A busy site's year, written straight into the tables."""
    store, start = office.records.store, office.records.now().wall - 364 * 86_400
    office.rules.set_schedule("Office hours", "Mon-Fri 08:00-18:00")
    office.rules.set_group("Staff", "Office hours")
    counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {})"
    with store.transaction():
        for statement in (
            "INSERT INTO people SELECT i, 'Person ' || i, 'person ' || i FROM n",
            "INSERT INTO hands SELECT i, i, 'palm' FROM n",
            "INSERT INTO members SELECT i, 1 FROM n",
            "INSERT INTO credentials SELECT randomblob(32), i, 'code' FROM n",
        ):
            store.rows(f"{counting.format(people)} {statement}")
        store.rows(
            f"""{counting.format(events)} INSERT INTO events
                SELECT NULL, {start} + i * {364 * 86_400 / events}, 1, 1e9,
                    iif(i % 10 = 0, 'refused', iif(i % 10 = 1, 'exit_requested', 'granted')),
                    iif(i % 10 = 0, 'no_match', NULL),
                    iif(i % 10 = 1, NULL, 1 + i * 7919 % {people}), i % 10 != 1, '', '' FROM n"""
        )


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def office(tmp_path, clock):
    with opened_office(tmp_path / "data", clock) as opened:
        yield opened
