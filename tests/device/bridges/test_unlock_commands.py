import pytest
from hypothesis import given
from hypothesis import strategies as st

from palmgate_device.bridges.mqtt.unlock import UnlockCommands

NOW = 1_800_000_000.0


def listening(since=NOW - 100):
    commands = UnlockCommands(since)
    commands.listening(since)
    return commands


@pytest.mark.parametrize("payload", [b"1800000000", b"1799999998.5\n", b"1800000001.123456789"])
def test_the_time_unlocks_as_senders_write_it(payload):
    assert listening().refusal(payload, False, NOW) is None


@pytest.mark.parametrize("payload", [b"", b"nan", b"1.8e9", b"1799999996", b"1800000003", b"\xff"])
def test_anything_else_does_not(payload):
    assert listening().refusal(payload, False, NOW)


def test_a_command_from_a_fast_clock_is_not_obeyed_again_after_a_restart():
    assert listening().refusal(b"1800000001.9", False, NOW) is None
    assert listening(since=NOW + 0.1).refusal(b"1800000001.9", False, NOW + 0.2)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 12), st.sampled_from("..cr"))))
def test_no_order_of_deliveries_and_restarts_obeys_a_command_twice_or_late(steps):
    now, commands, obeyed = NOW, listening(), []
    for waited, sent, happening in steps:
        now += waited
        if happening == "r":
            commands = listening(now)
        elif happening == "c":
            commands.listening(now)
        if commands.refusal(b"%d" % (NOW + sent), False, now) is None:
            assert sent not in obeyed and now - (NOW + sent) <= 3
            obeyed.append(sent)
