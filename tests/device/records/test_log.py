import csv
import io
import shutil
from datetime import date
from itertools import product

import pytest

from palmgate.errors import StoreError
from palmgate_device.records.log import ERASED, Filter, LogLimits
from palmgate_device.records.moment import DAY_SECONDS
from palmgate_device.records.reserve import RESERVE_BYTES, RESERVE_FILE, STEP_BYTES
from palmgate_device.records.vocabulary import Event, Reason
from support.office import PASSPHRASE, add_cardholder, all_bytes, fill, logged, opened_office


def tick(office, detail=""):
    office.records.log.record(Event.EXIT_REQUESTED, detail=detail)


def details(office, wanted=None):
    return [each.detail for each in office.records.log.stream(wanted or Filter())][::-1]


def test_old_events_go(office, clock):
    tick(office, "old")
    clock.wait(2 * DAY_SECONDS)
    tick(office, "recent")
    clock.wait(364 * DAY_SECONDS)
    office.records.tidy()
    assert details(office) == ["recent"]


def test_the_size_is_bounded_without_tidying(tmp_path):
    with opened_office(tmp_path, limits=LogLimits(events=100)) as office:
        with office.records.transaction():
            for number in range(1, 501):
                tick(office, str(number))
        assert details(office) == [str(number) for number in range(401, 501)]


@pytest.mark.parametrize("reboot", [False, True])
def test_a_clock_that_jumps_ahead_deletes_nothing(office, clock, reboot):
    tick(office, "before")
    if reboot:
        clock.reboot()
    clock.jump(20 * 365 * DAY_SECONDS)
    tick(office, "after")
    office.records.tidy()
    assert details(office) == ["before", "after"]


def test_an_event_dated_in_the_future_still_ages(office, clock):
    clock.jump(20 * 365 * DAY_SECONDS)
    tick(office)
    clock.jump(-20 * 365 * DAY_SECONDS)
    clock.wait(366 * DAY_SECONDS)
    office.records.tidy()
    assert details(office) == []


def test_nights_spent_switched_off_count_towards_age(tmp_path, clock):
    with opened_office(tmp_path, clock, LogLimits(days=3)) as office:
        for day in range(6):
            clock.reboot(off_seconds=DAY_SECONDS - 3_000)
            clock.wait(3_600)
            tick(office, str(day))
        office.records.tidy()
        assert details(office) == ["3", "4", "5"]


def test_only_a_trusted_clock_sets_the_earliest_believable_time(office, clock):
    tick(office)
    trusted = clock().wall
    clock.change(trusted=False, wall=trusted + 10**9)
    tick(office)
    assert office.records.odometer.last_trusted_time() == trusted
    assert [each.clock_doubted for each in logged(office)] == [False, True]


def test_reading_and_tidying_write_nothing(office):
    ada, code = add_cardholder(office, "Ada", "1001")
    records = office.records
    records.tidy()
    before = {path: path.stat().st_mtime_ns for path in records.store.data_dir.iterdir()}
    changes = records.store.db.conn.total_changes
    records.tidy()
    records.refusal(ada)
    records.delays.remaining(records.credentials.claim(code))
    assert records.store.db.conn.total_changes == changes
    assert {path: path.stat().st_mtime_ns for path in records.store.data_dir.iterdir()} == before


def test_dates_are_the_doors_and_hold_when_the_clock_ran_backwards(office, clock):
    times = ["03-01T22:59", "03-01T23:00", "03-09T12:00", "03-02T22:59", "03-02T23:00"]
    for time in times:
        clock.set(f"2027-{time}Z")
        tick(office, time)
    wanted = office.exports.log_filter(since=date(2027, 3, 2), until=date(2027, 3, 2))
    assert details(office, wanted) == ["03-01T23:00", "03-02T22:59"]
    assert details(office, office.exports.log_filter(since=date(2028, 1, 1))) == []


def test_filters_combine(office):
    ada, _ = add_cardholder(office, "Ada", "1001")
    office.records.admit(ada, by_hand=False, detail="in")
    office.records.refuse(Reason.WRONG_CODE, office.records.credentials.claim("1001"), "hers")
    office.records.refuse(Reason.UNKNOWN_CREDENTIAL, detail="nobody's")
    narrowed = office.exports.log_filter
    assert details(office, narrowed("ada", "attempt")) == ["in", "hers"]
    assert details(office, narrowed(event="refused")) == ["hers", "nobody's"]
    assert details(office, narrowed(reason=Reason.UNKNOWN_CREDENTIAL)) == ["nobody's"]


def test_no_filter_reads_the_whole_log(office):
    fill(office, people=200, events=20_000)
    steps = []
    office.records.store.db.conn.set_progress_handler(lambda: steps.append(1), 100)
    for asked in product(
        (None, "Person 7"),
        (None, "attempt", "door", "admin", "granted"),
        (None, Reason.NO_MATCH, Reason.HOLIDAY),
        (None, date(2020, 1, 1)),
        (None, date(2026, 9, 1)),
    ):
        steps.clear()
        office.records.log.read(office.exports.log_filter(*asked), 20)
        assert 100 * len(steps) < 10_000, asked


def test_names_stay_text_in_csv(office):
    names = ["=1+1", "@SUM(A1)", 'a";=1+1;"', "Zoë\nMüller"]
    for name in names:
        office.people.add(name)
    text = b"".join(office.exports.log_csv(Filter(events=[Event.PERSON_ADDED])))
    rows = list(csv.DictReader(io.StringIO(text.decode("utf-8-sig"), newline="")))[::-1]
    assert [row["person"] for row in rows] == ["'=1+1", "'@SUM(A1)", *names[2:]]
    assert rows[0]["time"] == "2027-03-01T12:00:00+01:00"
    assert logged(office)[-1].event is Event.LOG_EXPORTED


def test_erasure_takes_the_name_out_of_the_log_and_the_files(office):
    name = "Wilhelmina O'Quixote"
    person, _ = add_cardholder(office, name, "1001")
    office.records.admit(person, by_hand=False)
    office.note(Event.ENROLMENT_FAILED, detail=f"this hand is already enrolled as {name!r}")
    with opened_office(office.records.store.data_dir) as other_program:
        other_program.people.remove(name)
    granted = logged(office, events=[Event.GRANTED])
    assert [(each.person, each.person_id) for each in granted] == [(ERASED, None)]
    assert b"quixote" not in all_bytes(office.records.store.data_dir).lower()


def test_erasure_leaves_no_trace_in_pages_that_were_split(office):
    names = [f"Q{number * 7919 % 10007:05}q{'x' * (number % 40)}" for number in range(1_200)]
    office.records.store.rows("PRAGMA synchronous=OFF")
    with office.records.transaction():
        for name in names:
            office.records.people.ensure(name)
    for name in names[::4]:
        office.people.remove(name)
    stored = all_bytes(office.records.store.data_dir).lower()
    assert [name for name in names[::4] if name[:7].lower().encode() in stored] == []
    assert office.records.profiles.count() == 900


@pytest.mark.parametrize("fault", ["query_only=1", "max_page_count=1"], ids=["read-only", "full"])
def test_an_entry_that_cannot_be_logged_is_not_granted(office, fault):
    ada, _ = add_cardholder(office, "Ada", "1001")
    office.records.store.rows(f"PRAGMA {fault}")
    granted = 0
    with pytest.raises(StoreError):
        while office.records.admit(ada, by_hand=False, detail="x" * 300) is None:
            granted += 1
    assert len(logged(office, events=[Event.GRANTED])) == granted
    assert next(office.exports.backup(PASSPHRASE))


def test_a_damaged_database_grants_nothing_and_is_not_backed_up(tmp_path):
    with opened_office(tmp_path) as office:
        ada, _ = add_cardholder(office, "Ada", "1001")
        query = "SELECT rootpage FROM sqlite_schema WHERE name = 'events'"
        ((page,),) = office.records.store.rows(query)
    with (tmp_path / "palmgate.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    with opened_office(tmp_path) as office:
        with pytest.raises(StoreError, match="malformed"):
            office.records.admit(ada, by_hand=False)
        with pytest.raises(StoreError, match="restore a good backup"):
            office.exports.backup(PASSPHRASE)


def test_a_full_disk_spends_the_reserve_on_the_log_alone(office, monkeypatch):
    office.records.tidy()
    reserve, usage = office.records.store.data_dir / RESERVE_FILE, shutil.disk_usage(".")
    with monkeypatch.context() as full:
        given_back = lambda _: usage._replace(free=RESERVE_BYTES - reserve.stat().st_size)  # noqa: E731
        full.setattr(shutil, "disk_usage", given_back)
        tick(office)
        tick(office)
        office.records.tidy()
        assert reserve.stat().st_size == RESERVE_BYTES - STEP_BYTES
        with pytest.raises(StoreError, match="too full"):
            office.exports.backup(PASSPHRASE)
    office.records.tidy()
    assert office.records.reserve.is_whole()


def test_a_persons_own_records_name_nobody_else(office):
    bo = office.people.add("Bo")
    office.note(Event.ENROLMENT_FAILED, bo.id, "this hand is already enrolled as 'Ada'")
    exported = office.exports.person("Bo")
    assert Event.ENROLMENT_FAILED in [entry["event"] for entry in exported["log"]]
    assert "Ada" not in str(exported)
