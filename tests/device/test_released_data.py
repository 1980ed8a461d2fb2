"""What each release stored must open, whole, in every later one. Never remake these fixtures.

Their hands are drawn, and their key and passphrase protect nothing.
"""

import shutil
from datetime import date

import pytest

import palmgate
from palmgate_device.operations import Operations
from palmgate_device.operations.restore import opened_backup
from palmgate_device.records import Records
from palmgate_device.records.log import Filter
from support import EXAMPLES, ROOT

RELEASE = ROOT / "tests" / "fixtures" / "0.1"
CONFIGS = {"ada": None, "ben": None, "cleo": EXAMPLES / "knuckle.toml"}


@pytest.fixture(params=["data directory", "backup"])
def data(request, tmp_path):
    if request.param == "data directory":
        return shutil.copytree(RELEASE / "data", tmp_path / "data")
    with opened_backup(
        RELEASE / "door.backup", "a passphrase for tests", tmp_path / "data"
    ) as staged:
        staged.apply("test")
    return tmp_path / "data"


@pytest.mark.parametrize("cached", [True, False])
def test_everyone_verifies(data, cached):
    for name, config in CONFIGS.items():
        with palmgate.open(data, config) as gate:
            if not cached:
                gate.store.rows("DELETE FROM features")
                gate.store.rows("DELETE FROM sketches")
            for owner in CONFIGS:
                accepted = gate.verify(name, RELEASE / f"drawn-{owner}.jpg").accepted
                assert accepted == (owner == name)
            assert gate.identify(RELEASE / f"drawn-{name}.jpg").person == name


def test_credentials_rules_and_the_log_are_whole(data):
    with palmgate.open(data) as gate:
        records = Records(gate.store)
        ada, ben = map(Operations(records, "test").people.show, ("ada", "ben"))
        assert (ada.groups, ada.valid_until) == (("Staff",), date(2030, 12, 31))
        assert ada.consent_at and ben.suspended
        assert records.credentials.claim("1001").person.name == "ada"
        assert records.credentials.claim("411974").person.name == "ben"
        panel = records.credentials.panel(ada.id)
        assert (panel.facility, panel.number) == (12, 345)
        assert [each.name for each in records.rules.schedules_of(ada.id)] == ["Office"]
        assert [each.first for each in records.rules.holidays()] == [date(2027, 12, 24)]
        assert [entry.event for entry in records.log.read(Filter(), 100)].count("enrolled") == 3
