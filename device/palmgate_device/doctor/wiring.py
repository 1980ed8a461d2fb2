"""Checks on the pins, the keypad and the clock. None of them claims or drives a pin."""

import os
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from palmgate_device.doctor.finding import Finding, failed, ok, skipped, warning
from palmgate_device.door.setup import Setup
from palmgate_device.door.view import Status
from palmgate_device.hardware.clock import SystemClock
from palmgate_device.hardware.pins import real_pins
from palmgate_device.settings import DoorSettings, Mode

PERSIST_PARAMETER = "sys/module/pinctrl_*/parameters/persist_gpio_outputs"


def gpio(setup: Setup, status: Status | None, root: Path) -> Finding:
    settings = setup.settings
    if settings.pins and status is None:
        # lgpio makes a FIFO in the working directory.
        with TemporaryDirectory() as scratch, chdir(scratch):
            real_pins(None).close()
    if settings.lock.pin is None:
        if setup.panel:
            return ok("the access panel owns the lock")
        return warning("the lock is simulated", "set pin and unlock_level under [door.lock]")
    if status and status.simulated_lock:
        return failed("the terminal still simulates the lock", "sudo systemctl restart palmgate")
    if any(path.read_text().strip() == "Y" for path in root.glob(PERSIST_PARAMETER)):
        return warning(
            "after a crash the lock's pin keeps its level until systemd relocks it",
            "add dtparam=strict_gpiod to /boot/firmware/config.txt, and reboot",
        )
    return ok(f"GPIO {settings.lock.pin} releases the door when {settings.lock.unlock_level}")


def keypad(settings: DoorSettings) -> Finding:
    devices = [path for path in (settings.keypad, settings.card_reader) if path]
    for path in devices:
        if not path.exists():
            return failed(f"{path} isn't there", "plug it in; `ls /dev/input/by-id` shows its name")
        if not os.access(path, os.R_OK):
            return failed(f"{path} can't be read", "add the service's user to the group input")
    if devices:
        return ok(" and ".join(path.name for path in devices))
    if settings.mode is Mode.HAND_ALONE:
        return skipped("a hand-alone door needs none")
    return warning(
        "codes can be typed only on the door screen", "set door.keypad or door.card_reader"
    )


def clock(status: Status | None, root: Path) -> Finding:
    now = time.strftime("%Y-%m-%d %H:%M %Z")
    source = status.clock_source if status else SystemClock(root).source()
    if source is None:
        return warning(
            f"{now} can't be trusted, so people with a time rule are refused",
            "connect NTP, fit a hardware clock, or confirm the time with `palmgate trust-clock`",
        )
    if not any(root.glob("sys/class/rtc/rtc*")):
        return warning(
            f"{now}, by {source}; after a power cut with no network it won't be trusted",
            "fit a hardware clock",
        )
    return ok(f"{now}, by {source}")
