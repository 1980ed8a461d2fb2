"""The pins through gpiozero's real lgpio code, the keypad through real events, and the clock."""

import importlib
import os
import struct
import sys
import time
from types import SimpleNamespace

import pytest
from evdev import InputEvent, ecodes
from gpiozero.pins.local import LocalPiFactory
from gpiozero.pins.mock import MockFactory

from palmgate.config import Config, load_config
from palmgate.errors import ConfigError
from palmgate_device.hardware import clock, keyboard, pins
from palmgate_device.hardware.board import Board
from palmgate_device.hardware.relock import note_wiring, relock
from palmgate_device.settings import DoorSettings
from support import EXAMPLES
from support.waiting import eventually

LOCKS = [({"pin": 17, "unlock_level": "high"}, 0), ({"pin": 5, "unlock_level": "low"}, 1)]


class RecordingLgpio:
    """lgpio's calls and defaults. It notes each level that a pin is given, None for floating."""

    SET_PULL_NONE, SET_PULL_UP, SET_PULL_DOWN = 128, 32, 64
    RISING_EDGE, FALLING_EDGE, BOTH_EDGES = 1, 2, 3
    error = OSError

    def __init__(self):
        self.levels, self.opened = {}, []

    def gpiochip_open(self, gpiochip):
        self.opened.append(gpiochip)
        return gpiochip

    def gpiochip_close(self, handle):
        pass

    def gpio_get_chip_info(self, handle):
        return [0, 54, f"gpiochip{handle}", "pinctrl-rp1" if handle == 11 else "gpio-brcmstb"]

    def gpio_claim_input(self, handle, gpio, lFlags=0):
        self.gpio_write(handle, gpio, None)

    def gpio_claim_output(self, handle, gpio, level=0, lFlags=0):
        self.gpio_write(handle, gpio, level)

    def gpio_write(self, handle, gpio, level):
        self.levels.setdefault(gpio, []).append(level)

    def gpio_get_mode(self, handle, gpio):
        return 0 if self.levels.get(gpio, [None])[-1] is None else 2


@pytest.fixture
def lgpio(monkeypatch, tmp_path):
    for number in (0, 4, 11):
        (tmp_path / f"gpiochip{number}").touch()
    monkeypatch.setattr(pins, "CHIPS", tmp_path)
    monkeypatch.setitem(sys.modules, "lgpio", library := RecordingLgpio())
    monkeypatch.setattr(LocalPiFactory, "_get_revision", lambda _: 0xC04170)
    monkeypatch.setattr(LocalPiFactory, "pins", {})
    monkeypatch.setattr(importlib.import_module("gpiozero.pins.lgpio"), "lgpio", library)
    return library


@pytest.mark.parametrize(("lock", "locked"), LOCKS)
def test_the_lock_pin_neither_pulses_nor_floats_from_start_to_exit(lgpio, lock, locked):
    board = Board(DoorSettings(lock=lock), pins.real_pins, time.monotonic)
    assert lgpio.levels == {lock["pin"]: [locked]} and lgpio.opened[-1] == 11
    board.lock.unlock(60)
    board.close()
    assert lgpio.levels == {lock["pin"]: [locked, 1 - locked, locked]}


@pytest.mark.parametrize(("lock", "locked"), LOCKS)
def test_relock_drives_the_noted_pin_straight_to_locked(lgpio, tmp_path, lock, locked):
    assert relock(tmp_path) is None
    note_wiring(tmp_path, DoorSettings(lock=lock).wiring())
    assert relock(tmp_path) == lock["pin"]
    assert lgpio.levels == {lock["pin"]: [locked]}


def test_relock_finds_the_lock_when_the_data_directory_has_failed(tmp_path, monkeypatch):
    monkeypatch.setenv("RUNTIME_DIRECTORY", str(tmp_path))
    assert note_wiring(tmp_path / "gone", DoorSettings(lock=LOCKS[0][0]).wiring())
    assert relock(tmp_path / "gone", lambda _: MockFactory()) == 17


def test_without_gpio_a_real_lock_is_an_error_and_never_simulated(monkeypatch):
    monkeypatch.setitem(sys.modules, "lgpio", None)
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")
    with pytest.raises(pins.WiringError, match="python3-lgpio"):
        Board(DoorSettings(lock=LOCKS[0][0]), pins.real_pins, time.monotonic)


@pytest.mark.parametrize(
    ("door", "told"),
    [
        ({"lock": {"pin": 17}}, "door.lock: say which level"),
        ({"lock": {"pin": 17, "unlock_level": "low"}}, "low while the Pi boots"),
        ({"lock": {"pin": 8, "unlock_level": "high"}}, "high while the Pi boots"),
        ({"lock": {"seconds": 600}}, "door.lock.seconds"),
        ({"lock": LOCKS[0][0], "outputs": {"lamp": 17}}, "lock.pin and outputs.lamp share GPIO 17"),
        ({"inputs": {"exit": 27}}, "unknown key; use exit_button"),
        ({"mode": "hand-alone", "liveness": False}, "a photograph would open"),
        ({"keypad": "/dev/one", "card_reader": "/dev/one"}, "one device"),
        ({"time_zone": "Europe"}, "no such zone"),
    ],
)
def test_unsafe_settings_are_refused(door, told):
    with pytest.raises(ConfigError, match=told):
        Config({"door": door}).table("door", DoorSettings)


def test_the_example_and_the_manual_name_every_key():
    path = EXAMPLES / "door.toml"
    settings = load_config(path).table("door", DoorSettings).model_dump()
    keys = [*settings, *(key for each in settings.values() if type(each) is dict for key in each)]
    for page in (path, EXAMPLES.parents[1] / "docs" / "door.md"):
        assert [key for key in keys if key not in page.read_text()] == []


class PluggedDevice:
    """evdev's InputDevice, on a pipe."""

    def __init__(self):
        self._out, self._in = os.pipe()
        self.grabbed = False

    def type(self, *names, held=None):
        codes = [(ecodes.ecodes[f"KEY_{name}"], value) for name in names for value in (1, 2, 0)]
        if held:
            codes = [(held, 1), *codes, (held, 0)]
        os.write(self._in, b"".join(struct.pack("HH", *each) for each in codes))

    def unplug(self):
        os.close(self._in)

    def fileno(self):
        return self._out

    def grab(self):
        self.grabbed = True

    def read(self):
        if not (data := os.read(self._out, 4096)):
            raise OSError(19, "No such device")
        return [InputEvent(0, 0, ecodes.EV_KEY, *each) for each in struct.iter_unpack("HH", data)]

    def close(self):
        os.close(self._out)


@pytest.fixture
def port(monkeypatch):
    """A USB port, and what has been typed on it."""
    monkeypatch.setattr(keyboard, "RETRY_S", 0.01)
    monkeypatch.setattr(keyboard, "STOP_CHECK_S", 0.02)
    port = SimpleNamespace(device=PluggedDevice(), typed=[])

    def open_device(path):
        device, port.device = port.device, None
        if device is None:
            raise FileNotFoundError(2, "No such file or directory")
        return device

    def listen(whole_numbers):
        device = port.device
        port.keyboard = keyboard.Keyboard("pad", whole_numbers, port.typed.append, open_device)
        port.keyboard.start()
        return device

    port.listen = listen
    yield port
    port.keyboard.stop()


def test_a_keypad_is_grabbed_and_comes_back_after_it_was_unplugged(port):
    first = port.listen(whole_numbers=False)
    first.type("1", "KP2", "NUMLOCK", "BACKSPACE", "KPENTER")
    first.type("3", "8", held=ecodes.KEY_LEFTSHIFT)
    first.unplug()
    assert "check its cable" in eventually(lambda: port.keyboard.problem)
    second = PluggedDevice()
    second.type("3")
    port.device = second
    eventually(lambda: "".join(port.typed) == "12*##*3")
    assert first.grabbed and second.grabbed and not port.keyboard.problem


def test_a_card_ends_with_enter_or_with_a_pause(port):
    port.listen(whole_numbers=True).type("0", "A", "3", "ENTER", "ENTER", "4", "2")
    eventually(lambda: port.typed == ["0A3", "42"])


def test_a_file_that_is_no_input_device_is_reported(tmp_path):
    (tmp_path / "pad").touch()
    pad = keyboard.Keyboard(tmp_path / "pad", False, print)
    pad.start()
    assert str(tmp_path) in eventually(lambda: pad.problem)
    pad.stop()


def test_what_vouches_for_the_system_clock(tmp_path, monkeypatch):
    assert clock._kernel_synchronised() in (True, False)
    monkeypatch.setattr(clock, "_kernel_synchronised", lambda: False)
    system, hardware = clock.SystemClock(tmp_path), tmp_path / "sys/class/rtc/rtc0/since_epoch"
    assert system.source() is None
    hardware.parent.mkdir(parents=True)
    hardware.write_text("41\n")  # A Pi 5 without its battery.
    assert system.source() is None
    hardware.write_text(f"{time.time():.0f}\n")
    assert system.source() == clock.HARDWARE
    (tmp_path / "run/systemd/timesync/synchronized").mkdir(parents=True)
    assert system.source() == clock.NTP
