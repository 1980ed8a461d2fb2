"""The exit button, the contact, the tamper switch and their alarms."""

from gpiozero.pins.mock import MockFactory

from palmgate_device.door.view import Alarm
from support.door import ADA, wired


def switch(door, name, grounded):
    pin = door.pin(f"inputs.{name}")
    (pin.drive_low if grounded else pin.drive_high)()
    door.wait(0.2)


def events(door):
    return [event for event, *_ in door.log()][1:]


def test_a_spike_on_the_exit_wire_does_nothing_and_a_bouncing_press_counts_once(door):
    button = door.pin("inputs.exit_button")
    for drive in [button.drive_low, button.drive_low, button.drive_high] * 10:
        drive()
        door.step(0.02)
    assert door.history == [False]
    switch(door, "exit_button", True)
    door.wait(8)
    assert door.history == [False, True, False] and events(door) == ["exit_requested"]


def test_a_button_that_is_stuck_at_the_start_gives_no_pulse(open_door, monkeypatch):
    pins = MockFactory()
    monkeypatch.setattr(pins.pin(27), "drive_high", lambda: None)
    door = open_door(pins=pins)
    door.wait(1)
    assert not door.pin("inputs.exit_button").state and door.history == [False]


def test_an_ordinary_entry_raises_no_alarm(door):
    door.enter("ada", ADA)
    switch(door, "contact", False)
    door.wait(5)
    door.step(29)
    switch(door, "contact", True)
    assert events(door) == ["granted", "door_opened", "door_closed"]


def test_a_door_that_is_forced_and_held_sounds_until_it_is_shut(door):
    switch(door, "contact", False)
    assert door.status.alarms == (Alarm.FORCED_OPEN,) and door.status.door_open
    door.step(30)
    door.wait(2)
    assert door.status.alarms == (Alarm.FORCED_OPEN, Alarm.HELD_OPEN)
    assert sum(each.state for each in door.pin("outputs.buzzer").states) >= 2
    switch(door, "contact", True)
    assert events(door) == ["forced_open", "held_open", "door_closed", "alarm_cleared"]
    assert not door.pin("outputs.buzzer").state and door.history == [False]


def test_a_door_with_a_handle_inside_is_not_forced(open_door):
    door = open_door(wired(forced_open_alarm=False))
    switch(door, "contact", False)
    assert events(door) == ["door_opened"]


def test_an_open_case_is_an_alarm_and_opens_nothing(door):
    switch(door, "tamper", False)
    assert door.status.alarms == (Alarm.TAMPER,)
    switch(door, "tamper", True)
    assert events(door) == ["tamper", "alarm_cleared"] and door.history == [False]
