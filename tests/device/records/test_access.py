from datetime import date, datetime, timedelta

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from palmgate.errors import InputError
from palmgate_device.records.access import Access, Schedule, refusal
from palmgate_device.records.vocabulary import Event, Reason
from palmgate_device.records.week import DAY_MINUTES, Span, describe_hours, parse_hours
from support.office import add_cardholder, logged

spans = st.builds(
    lambda day, start, length: Span(day, start, start + length),
    st.integers(0, 6),
    st.integers(0, DAY_MINUTES - 1),
    st.integers(1, DAY_MINUTES - 1),
)


@pytest.fixture
def answer_at(office, clock):
    person, _ = add_cardholder(office, "Ada", "1001")

    def answer(time):
        clock.set(time)
        return office.records.admit(person, by_hand=False)

    return answer


def schedule(office, hours, **options):
    office.rules.set_schedule("Hours", hours, **options)
    office.rules.set_group("Staff", "Hours")
    office.people.set_groups("Ada", ["Staff"])


@given(st.lists(spans, min_size=1, max_size=8))
@example([Span(0, 12 * 60, DAY_MINUTES + 11 * 60)])
def test_hours_read_back_as_they_are_described(some):
    assert parse_hours("; ".join(describe_hours(some))) == tuple(sorted(set(some)))


@given(st.lists(spans, min_size=1, max_size=4), st.integers(0, 7 * DAY_MINUTES - 1))
def test_the_rule_agrees_with_a_week_painted_minute_by_minute(some, minute):
    week = 7 * DAY_MINUTES
    painted = {(s.day * DAY_MINUTES + m) % week for s in some for m in range(s.start, s.end)}
    access = Access(schedules=(Schedule("", tuple(some)),))
    edges = [
        s.day * DAY_MINUTES + m for s in some for m in (s.start - 1, s.start, s.end - 1, s.end)
    ]
    for each in (minute, *edges):
        local = datetime(2027, 3, 1) + timedelta(minutes=each)
        assert (refusal(access, [], local) is None) == (each % week in painted)


@pytest.mark.parametrize(
    "typed", ["weekdays 9am-5pm", "MON \u2013 FRI: 9.00 to 17.00", "mo,tue,Wednesday thu-fri 9-17"]
)
def test_hours_as_people_type_them(typed):
    assert describe_hours(parse_hours(typed)) == ["Mon-Fri 09:00-17:00"]


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "Mon",
        "Mon 9-5",
        "Mon 9:00-5:00",
        "Mon 1-5pm",
        "Mon 8-12, 1-5",
        "Mon 2:30-6:00",
        "Mon 9-9",
        "Mon 8-25",
        "Moon 8-9",
        "T 8-9",
    ],
)
def test_unclear_hours_are_refused(typed):
    with pytest.raises(InputError):
        parse_hours(typed)


def test_an_overnight_span_belongs_to_the_day_on_which_it_starts(office, answer_at):
    schedule(office, "Sun 22:00-06:00")
    assert answer_at("2027-03-07T05:00+01:00") is Reason.OUTSIDE_SCHEDULE
    assert answer_at("2027-03-08T05:59+01:00") is None
    assert answer_at("2027-03-08T06:00+01:00") is Reason.OUTSIDE_SCHEDULE
    office.rules.add_holiday(date(2027, 3, 8))
    assert answer_at("2027-03-08T05:00+01:00") is None
    office.rules.add_holiday(date(2027, 3, 6), date(2027, 3, 7))
    assert answer_at("2027-03-08T05:00+01:00") is Reason.HOLIDAY
    schedule(office, "Sun 22:00-06:00", on_holidays=True)
    assert answer_at("2027-03-08T05:00+01:00") is None


@pytest.mark.parametrize(
    ("last_open", "first_closed"),
    [("2027-03-28T03:59Z", "2027-03-28T04:00Z"), ("2027-10-31T04:59Z", "2027-10-31T05:00Z")],
)
def test_a_night_shift_ends_at_six_when_the_clocks_change(
    office, answer_at, last_open, first_closed
):
    schedule(office, "Sat 22:00-06:00")
    assert answer_at(last_open) is None
    assert answer_at(first_closed) is Reason.OUTSIDE_SCHEDULE


def test_validity_includes_both_days_at_the_door(office, answer_at):
    office.people.set_validity("Ada", date(2027, 6, 1), date(2027, 6, 30))
    assert answer_at("2027-05-31T21:59Z") is Reason.NOT_YET_VALID
    assert answer_at("2027-05-31T22:00Z") is None
    assert answer_at("2027-06-30T21:59Z") is None
    assert answer_at("2027-06-30T22:00Z") is Reason.EXPIRED


@pytest.mark.parametrize("trusted", [False, None])
def test_an_untrusted_clock_stops_only_those_with_a_time_rule(office, clock, answer_at, trusted):
    clock.change(trusted=trusted)
    assert answer_at("2027-03-01T12:00Z") is None
    schedule(office, "daily 00:00-24:00")
    assert answer_at("2027-03-01T12:00Z") is Reason.CLOCK_UNTRUSTED
    assert "clock can't be trusted" in logged(office)[-1].words
    office.rules.set_group("Keyholders", None)
    office.people.set_groups("Ada", ["staff", "KEYHOLDERS"])
    assert answer_at("2027-03-01T12:00Z") is None


def test_a_time_rule_is_never_lifted_as_a_side_effect(office, answer_at):
    schedule(office, "Tue 08:00-09:00")
    for mistake in (
        lambda: office.rules.remove_schedule("Hours"),
        lambda: office.rules.remove_group("Staff"),
        lambda: office.rules.set_group("Staff", "Huors"),
        lambda: office.people.set_groups("Ada", ["Stuff"]),
    ):
        with pytest.raises(InputError):
            mistake()
        assert answer_at("2027-03-01T12:00Z") is Reason.OUTSIDE_SCHEDULE


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda people: people.remove("Ada"), Reason.REMOVED),
        (lambda people: people.set_card("Ada", "2002"), Reason.REMOVED),
        (lambda people: people.set_suspended("Ada", True), Reason.SUSPENDED),
        (lambda people: people.set_card_and_code("Ada", False), Reason.WRONG_METHOD),
    ],
)
def test_a_change_during_an_attempt_counts(office, change, reason):
    person, _ = add_cardholder(office, "Ada", "1001")
    claim = office.records.credentials.claim("1001")
    change(office.people)
    assert office.records.admit(person, False, claim) is reason
    assert (logged(office)[-1].event, logged(office)[-1].reason) == (Event.REFUSED, reason)
