import time

import osdp
import pytest
from osdp import LEDColor, commands

from palmgate_device.bridges.osdp.signals import Signals
from palmgate_device.door.view import Alarm
from palmgate_device.records.panel import PanelCredential, PanelFormat
from support.bridging import bridged, entry
from support.waiting import eventually

pytestmark = pytest.mark.bridge

ADA = PanelCredential(PanelFormat.H10301, 18, 4711)
ADA_BITS = "1" + "00010010" + "0001001001100111" + "1"
BOB = PanelCredential(PanelFormat.H10304, 40_000, 500_000)
CARD_READ_HEADER = bytes([2, 0x18, 0x50])  # An encrypted osdp_RAW.


@pytest.fixture
def port(panel):
    with bridged("osdp", panel.table) as port:
        yield port


def grant(port, credential):
    """Gives what was reported of its delivery."""
    before = len(port.deliveries)
    port.bridge.on_grant(entry(), credential)
    return eventually(lambda: port.deliveries[before:])[0]


def only_a_new_read_arrives(port, panel):
    eventually(lambda: grant(port, BOB) is None)
    assert set(panel.cards) == {BOB.bits}


def test_reads_arrive_bit_for_bit_and_encrypted(port, panel):
    panel.connect()
    port.bridge.on_grant(entry(), ADA)
    port.bridge.on_grant(entry(), BOB)
    eventually(lambda: len(port.deliveries) == 2)
    assert port.deliveries == [None, None]
    assert panel.cards == [ADA_BITS, BOB.bits]
    assert panel.events[0].data not in panel.cable.from_reader
    assert port.bridge.problem == ""


def test_the_panels_answer_is_shown_and_it_hears_of_tampering(port, panel):
    panel.connect()
    green = commands.PermanentLEDParams(on_color=LEDColor.Green, on_count=1)
    panel.command(commands.LED(permanent=green))
    panel.command(commands.Buzzer(on_count=1))
    eventually(lambda: ("green", True) in port.feedback)
    port.change(alarms=(Alarm.TAMPER,))
    assert eventually(lambda: panel.events)[0].report == b"\x01\x00"
    panel.command(commands.Status(type=osdp.StatusReportType.Local))
    assert eventually(lambda: panel.events[1:])[0].report == b"\x01\x00"


def test_the_panel_cannot_change_the_key(port, panel):
    panel.connect()
    panel.command(commands.Keyset(data=bytes(range(16))))
    ((_, outcome),) = eventually(lambda: panel.completions)
    assert outcome is osdp.CompletionStatus.Failed
    panel.stop()
    panel.connect()
    only_a_new_read_arrives(port, panel)


def test_a_read_while_the_panel_restarts_is_dropped_for_good(port, panel):
    panel.connect()
    panel.stop()
    started = time.monotonic()
    assert grant(port, ADA) is not None
    assert time.monotonic() - started >= 2
    panel.connect()
    only_a_new_read_arrives(port, panel)


def test_a_read_that_is_lost_on_the_wire_is_not_repeated_later(port, panel, monkeypatch):
    panel.connect()
    heard = panel.cable.read

    def lose_the_read(max_bytes):
        data = heard(max_bytes)
        panel.cable.deaf |= CARD_READ_HEADER in panel.cable.from_reader
        return b"" if panel.cable.deaf else data

    monkeypatch.setattr(panel.cable, "read", lose_the_read)
    assert "never confirmed" in grant(port, ADA)
    monkeypatch.setattr(panel.cable, "read", heard)
    panel.cable.deaf = False
    time.sleep(1.5)  # The panel asks again for the reply that it missed.
    panel.stop()
    panel.connect()
    only_a_new_read_arrives(port, panel)


@pytest.mark.parametrize("key", [bytes(range(16)), None], ids=["wrong key", "no key"])
def test_without_the_right_key_no_read_is_sent(port, panel, key):
    panel.start(key)
    eventually(lambda: "no secure channel" in port.bridge.problem)
    assert "no secure channel" in grant(port, ADA)
    assert int(ADA_BITS.ljust(32, "0"), 2).to_bytes(4) not in panel.cable.from_reader
    panel.stop()
    panel.connect()
    only_a_new_read_arrives(port, panel)


def test_an_adapter_that_is_pulled_out_is_reported_and_taken_up_again(port, panel):
    panel.connect()
    panel.stop()
    panel.cable.pull_out()
    eventually(lambda: "check the adapter" in port.bridge.problem)
    panel.cable.plug_in()
    panel.connect()
    only_a_new_read_arrives(port, panel)


def test_a_read_that_is_waiting_at_a_stop_is_reported(port):
    port.bridge.on_grant(entry(), ADA)
    port.bridge.stop()
    assert eventually(lambda: port.deliveries) == ["the terminal stopped first"]


def test_a_temporary_light_blinks_and_gives_way_to_the_permanent_one():
    signals = Signals()
    blink = commands.TemporaryLEDParams(
        on_color=LEDColor.Green, on_count=2, off_count=3, timer_count=10
    )
    red = commands.PermanentLEDParams(on_color=LEDColor.Red, on_count=1)
    signals.led(commands.LED(temporary=blink, permanent=red), 100)
    signals.buzzer(commands.Buzzer(on_count=2, off_count=1, rep_count=2), 100)
    assert [signals.at(100 + seconds) for seconds in (0.1, 0.25, 0.35, 0.65, 1.1)] == [
        ("green", True),
        (None, False),
        (None, True),
        ("green", False),
        ("red", False),
    ]
