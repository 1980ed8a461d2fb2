import pytest

from palmgate_device.records.delays import PERSON, TERMINAL
from palmgate_device.records.vocabulary import Reason
from support.office import add_cardholder, opened_office

YEAR_SECONDS = 365 * 86_400


def fail(office, typed, times):
    claim, waits = office.records.credentials.claim(typed), []
    for _ in range(times):
        office.records.refuse(Reason.NO_MATCH, claim)
        waits.append(office.records.delays.remaining(claim))
    return claim, waits


@pytest.mark.parametrize("typed", ["1001", "999999"])
def test_waits_double_alike_for_known_and_unknown_codes(office, typed):
    add_cardholder(office, "Ada", "1001")
    assert fail(office, typed, 12)[1] == [0, 0, 5, 10, 20, 40, 80, 160, 320, 640, 900, 900]


def test_a_prankster_delays_others_only_briefly(office, clock):
    add_cardholder(office, "Ada", "1001")
    for guess in range(40):
        fail(office, str(500_000 + guess), 1)
    ada = office.records.credentials.claim("1001")
    assert office.records.delays.remaining(ada) == TERMINAL.longest_seconds
    clock.wait(TERMINAL.longest_seconds)
    assert office.records.delays.remaining(ada) == 0


@pytest.mark.parametrize("jump", [YEAR_SECONDS, -YEAR_SECONDS])
def test_a_wait_outlasts_clock_jumps_and_restarts(office, clock, jump):
    claim, _ = fail(office, "999999", 12)
    clock.jump(jump)
    assert office.records.delays.remaining(claim) == PERSON.longest_seconds
    clock.reboot()
    clock.change(trusted=False)
    clock.wait(100)
    with opened_office(office.records.store.data_dir, clock) as restarted:
        assert restarted.records.delays.remaining(claim) == PERSON.longest_seconds - 100


def test_entry_clears_ones_own_failures_and_nobody_elses(office):
    ada, _ = add_cardholder(office, "Ada", "1001")
    add_cardholder(office, "Bo", "2002")
    (own, _), (others, _) = fail(office, "1001", 4), fail(office, "2002", 4)
    assert office.records.admit(ada, by_hand=False) is None
    assert (office.records.delays.remaining(own), office.records.delays.remaining(others)) == (
        0,
        10,
    )


def test_failures_are_forgotten_and_walking_away_is_not_one(office, clock):
    claim, _ = fail(office, "999999", 12)
    clock.wait(PERSON.forgotten_after_seconds + 1)
    for _ in range(10):
        office.records.refuse(Reason.NO_HAND, claim)
    assert fail(office, "999999", 1)[1] == [0]
