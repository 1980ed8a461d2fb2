import base64
import os
import tracemalloc
from datetime import date

import cv2
import numpy as np
import pytest

import palmgate
from palmgate.drawn import DrawnHand
from palmgate.errors import InputError, StoreError
from palmgate_device.operations import Operations
from palmgate_device.operations.restore import Changes, opened_backup
from palmgate_device.records import Records
from palmgate_device.records.credentials import Credential
from palmgate_device.records.log import ERASED, LogLimits
from palmgate_device.records.moment import DAY_SECONDS
from palmgate_device.records.panel import PanelCredential, PanelFormat
from palmgate_device.records.vocabulary import Event
from support.office import PASSPHRASE, add_cardholder, all_bytes, logged, opened_office


def back_up(office, path):
    with path.open("wb") as file:
        file.writelines(office.exports.backup(PASSPHRASE))
    return path


def restore(path, data_dir):
    with opened_backup(path, PASSPHRASE, data_dir) as staged:
        changes = staged.changes()
        staged.apply("tester")
    return changes


def test_a_thousand_people_move_to_a_new_device(gate, tmp_path):
    office, hand = Operations(Records(gate.store), "tester"), DrawnHand(1)
    office.enroll(gate, "Ada", [hand.photo(0), hand.photo(1)], consent=True)
    office.people.set_panel("Ada", PanelCredential(PanelFormat.H10301, 7, 9))
    office.rules.set_schedule("Nights", "Fri 22:00-06:00")
    office.rules.set_group("Guards", "Nights")
    samples, probe = gate.recogniser.samples, gate.look(DrawnHand(2).photo())
    codes = {}
    with office.records.transaction():
        for number in range(1, 1_000):
            name = f"Person {number}"
            person, codes[name] = add_cardholder(office, name, f"C{number}")
            office.people.set_groups(name, ["Guards"])
            if number % 10 == 0:
                samples.add(person, samples.add_hand(person), probe.crops[0], probe.features[0])
    (gate.store.data_dir / "site.calibration.json").write_text("{}")

    path = back_up(office, tmp_path / "backup")
    assert b"Person 1" not in path.read_bytes()
    assert restore(path, tmp_path / "new") == Changes()

    assert (tmp_path / "new" / "site.calibration.json").read_text() == "{}"
    with palmgate.open(tmp_path / "new") as moved:
        records = Records(moved.store)
        assert records.profiles.search() == office.records.profiles.search()
        assert all(records.credentials.claim(c).person.name == name for name, c in codes.items())
        assert records.credentials.panel(1).number == 9
        assert moved.verify("Ada", hand.photo(2)).accepted
        exported = Operations(records, "tester").exports.person("Ada", samples=True)
    png = np.frombuffer(base64.b64decode(exported["samples"][0]["png_base64"]), np.uint8)
    assert np.array_equal(cv2.imdecode(png, cv2.IMREAD_GRAYSCALE), samples.crop(1, 1).image)
    assert exported["person"]["consent_by"] == "tester"
    assert {entry["person"] for entry in exported["log"]} == {"Ada"}


def test_an_enrolment_that_cannot_be_logged_is_not_stored(gate):
    office = Operations(Records(gate.store), "tester")
    gate.store.rows("CREATE TRIGGER t BEFORE INSERT ON events BEGIN SELECT raise(FAIL, 'no'); END")
    with pytest.raises(StoreError):
        office.enroll(gate, "Ada", [DrawnHand(1).photo()])
    assert gate.people.all() == []


def test_a_restore_lists_what_it_undoes_and_keeps_the_later_log(office, tmp_path):
    names = ("Ada", "Bo", "Cy", "Di", "Ed")
    ids = {name: add_cardholder(office, name, f"{name}1")[0] for name in names}
    path, data_dir = back_up(office, tmp_path / "backup"), office.records.store.data_dir
    office.people.remove("Ada")
    office.people.withdraw("Bo", Credential.CARD)
    office.people.issue_code("Cy")
    office.people.set_suspended("Di", True)
    office.records.admit(ids["Ed"], by_hand=False)
    office.records.admit(add_cardholder(office, "Newcomer", "6")[0], by_hand=False)

    changes = restore(path, data_dir)
    assert changes == Changes(("Ada",), ("Ada", "Bo"), ("Cy",), (), ("Di",), ("Newcomer",))
    assert office.records.admit(ids["Ada"], by_hand=False) is None
    granted = logged(office, events=[Event.GRANTED])
    assert [each.person for each in granted] == ["Ed", ERASED, "Ada"]
    assert b"newcomer" not in all_bytes(data_dir).lower()


def test_another_sites_backup_lists_everyone_it_would_replace(office, tmp_path):
    add_cardholder(office, "Ada", "1001")
    with opened_office(tmp_path / "other") as other:
        add_cardholder(other, "Bo", "2002")
    changes = restore(back_up(office, tmp_path / "backup"), tmp_path / "other")
    assert changes == Changes(lost_people=("Bo",))
    with opened_office(tmp_path / "other") as other:
        assert other.records.credentials.claim("1001").person.name == "Ada"


@pytest.mark.parametrize("victim", ["palmgate.db", "palmgate.key"])
def test_a_restore_mends_damage_and_sets_the_old_files_aside(tmp_path, victim):
    data_dir = tmp_path / "data"
    with opened_office(data_dir) as office:
        add_cardholder(office, "Wilhelmina", "1001")
        path = back_up(office, tmp_path / "backup")
    (data_dir / victim).write_bytes(b"rubbish" * 100)
    restore(path, data_dir)
    assert (data_dir / "damaged" / victim).read_bytes() == b"rubbish" * 100
    with opened_office(data_dir) as office:
        assert office.records.credentials.claim("1001").person.name == "Wilhelmina"
        office.people.remove("Wilhelmina")
    assert b"Wilhelmina" not in all_bytes(data_dir)


def test_a_backup_that_is_cut_short_changes_nothing(office, tmp_path):
    path, data_dir = back_up(office, tmp_path / "backup"), office.records.store.data_dir
    office.people.add("Ada")
    files = set(data_dir.iterdir())
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(InputError, match="cut short"):
        restore(path, data_dir)
    assert office.people.show("Ada")
    assert set(data_dir.iterdir()) == files


def test_a_backup_streams_and_holds_up_no_erasure(office, tmp_path):
    office.people.add("Wilhelmina")
    office.records.store.rows("CREATE TABLE ballast AS SELECT ? AS content", [os.urandom(10**7)])
    tracemalloc.start()
    chunks = office.exports.backup(PASSPHRASE)
    office.people.remove("Wilhelmina")
    with (tmp_path / "backup").open("wb") as file:
        file.writelines(chunks)
    restore(tmp_path / "backup", tmp_path / "new")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 10**6
    assert b"Wilhelmina" not in all_bytes(office.records.store.data_dir)


def test_a_restore_lists_panel_credentials_and_holidays_too(office, tmp_path):
    office.people.add("Ada")
    office.people.set_panel("Ada", PanelCredential(PanelFormat.H10301, 7, 9))
    path = back_up(office, tmp_path / "backup")
    office.people.set_panel("Ada", None)
    office.rules.add_holiday(date(2099, 12, 25))
    changes = restore(path, office.records.store.data_dir)
    assert changes == Changes(removed_cards=("Ada",), lost_holidays=("2099-12-25",))


def test_a_restore_gives_nobody_the_id_or_the_entries_of_another(office, tmp_path):
    office.people.add("Ada")
    path = back_up(office, tmp_path / "backup")
    office.people.remove("Ada")
    namesake, _ = add_cardholder(office, "Ada", "1001")
    office.records.admit(namesake, by_hand=False)
    restore(path, office.records.store.data_dir)
    assert [each.person for each in logged(office, events=[Event.GRANTED])] == [ERASED]
    assert office.people.add("Bo").id > namesake


def test_a_restore_prunes_no_log_that_the_site_keeps(tmp_path, clock):
    with opened_office(tmp_path / "data", clock, LogLimits(days=3_650)) as office:
        with office.records.transaction():
            for _ in range(99):  # The restore's own entry is then due to prune.
                office.note(Event.EXIT_REQUESTED)
                clock.wait(30 * DAY_SECONDS)
        path = back_up(office, tmp_path / "backup")
    restore(path, tmp_path / "new")
    with opened_office(tmp_path / "new") as moved:
        assert len(logged(moved, events=[Event.EXIT_REQUESTED])) == 99
