"""Each fault denies, is reported, leaves the exit button working, and ends by itself."""

from dataclasses import replace

import numpy as np
import pytest

from palmgate.config import Config
from palmgate.errors import ConfigError, PalmgateError, StoreError
from palmgate.store.database import DATABASE_FILE
from palmgate_device.camera.supervisor import CameraState, CameraStatus
from palmgate_device.door.mailbox import BusyError
from palmgate_device.door.reloading import reload
from palmgate_device.door.simulation import Simulation
from palmgate_device.door.view import Part, Prompt
from palmgate_device.records.panel import PanelCredential, PanelFormat
from palmgate_plugins.liveness.finger_motion import FingerMotion
from palmgate_plugins.roi.palm import PalmFinder
from support.door import ADA, BEN, CARDS, hand, wired

SHUT, ONCE = [False], [False, True, False]


def lets_people_out(door):
    door.press_exit()
    door.step(6)
    return [each.state for each in door.pin("lock.pin").states] == ONCE


def reloaded(door, config):
    reload(door.terminal, door.remote, lambda: door.checked(config), "admin")
    door.step()


def fail(*_, **__):
    raise RuntimeError("broken")


@pytest.mark.parametrize("fault", ["read-only", "commit"])
def test_what_cannot_be_logged_does_not_open_the_door(disk, door, fault):
    disk.fail(fault)
    assert door.enter("ada", ADA) is Prompt.OUT_OF_SERVICE
    assert door.attempt(f"{door.codes['cleo']}#", card=CARDS["cleo"]) is Prompt.OUT_OF_SERVICE
    with pytest.raises(StoreError):
        door.done(door.remote.unlock("admin"))
    assert Part.STORE in door.status.faults and door.history == SHUT
    assert lets_people_out(door)
    disk.fail(None)
    door.step(3)
    assert not door.status.faults
    assert door.log("refused")[0] == ("refused", "ada", "fault")
    assert [event for event, *_ in door.log()][-2:] == ["exit_requested", "recovered"]
    assert door.enter("ada", ADA) is Prompt.GRANTED


def test_a_damaged_database_at_the_start(tmp_path, open_door):
    (tmp_path / "data" / DATABASE_FILE).write_bytes(b"not a database" * 500)
    with Simulation(tmp_path / "data", wired()) as door:
        assert "not a database" in door.status.faults[Part.STORE]
        assert door.attempt("123456#", hand(ADA)) is Prompt.OUT_OF_SERVICE
        assert lets_people_out(door)


def test_a_damaged_sample_is_reported_once_and_the_others_can_still_use_their_codes(open_door):
    door = open_door(wired(mode="hand-alone"))
    store = door.office.records.store
    for table, key in (("samples", "id"), ("sketches", "sample_id")):
        store.rows(f"UPDATE {table} SET sealed = x'00' WHERE {key} = 1")
    door = open_door(wired(mode="hand-alone"))
    for _ in range(30):
        door.step(1)
    assert "damaged" in door.status.faults[Part.RECOGNITION]
    assert door.log() == [("started", None, None), ("fault", None, None)]
    assert door.enter("ben", BEN) is Prompt.GRANTED


def test_missing_models_are_not_downloaded_and_cards_with_codes_still_work(open_door, monkeypatch):
    def prepare(self, download):
        assert not download
        raise PalmgateError("the hand models are missing")

    with monkeypatch.context() as patch:
        patch.setattr(PalmFinder, "prepare", prepare)
        door = open_door()
        assert door.status.faults == {Part.RECOGNITION: "the hand models are missing"}
        assert door.enter("ada", ADA) is Prompt.OUT_OF_SERVICE
        assert lets_people_out(door)
        assert door.attempt(f"{door.codes['cleo']}#", card=CARDS["cleo"]) is Prompt.GRANTED
    door.step(10)
    assert door.enter("ada", ADA) is Prompt.GRANTED


@pytest.mark.parametrize(("part", "method"), [(PalmFinder, "find"), (FingerMotion, "begin")])
def test_a_plugin_that_raises_denies(door, monkeypatch, part, method):
    monkeypatch.setattr(part, method, fail)
    assert door.enter("ada", ADA) is Prompt.OUT_OF_SERVICE
    assert "broken" in door.status.faults[Part.RECOGNITION]
    assert lets_people_out(door) and door.log("refused") == [("refused", "ada", "fault")]


def test_a_camera_that_is_lost_in_an_attempt(door):
    door.camera.show(hand(ADA))
    door.done(door.remote.press(f"{door.codes['ada']}#"))
    working, door.camera.status = door.camera.status, CameraStatus(CameraState.FAULT, "unplugged")
    door.step()
    assert door.status.screen.prompt is Prompt.OUT_OF_SERVICE and lets_people_out(door)
    door.camera.status = working
    assert door.enter("ada", ADA) is Prompt.GRANTED
    events = [event for event, *_ in door.log()]
    assert events == ["started", "fault", "refused", "exit_requested", "recovered", "granted"]


def test_a_camera_that_is_only_starting_does_not_end_a_fault(door):
    for status in (CameraStatus(CameraState.FAULT, "unplugged"), CameraStatus()):
        door.camera.status = status
        door.step()
    assert Part.CAMERA in door.status.faults and not door.log("recovered")


def test_the_guard_relocks_and_lets_out_while_the_door_loop_is_stuck(door):
    door.enter("ada", ADA)
    late = door.remote.unlock("admin")
    for seconds, pressed in ((6, False), (0.02, True), (0.1, True), (6, True)):
        door.clock.seconds += seconds
        if pressed:
            door.pin("inputs.exit_button").drive_low()
        door.terminal.guard.poll()
    assert door.history == [*ONCE, True, False] and not door.remote.alive
    with pytest.raises(BusyError):
        door.done(late)
    assert door.history == [*ONCE, True, False]


def test_a_grant_that_was_under_way_at_the_stop_comes_too_late(door):
    door.terminal.guard.close()
    door.terminal.guard.unlock()
    assert door.history == SHUT


def test_nobody_gets_in_during_a_restore(door):
    door.done(door.remote.pause())
    assert door.enter("ada", ADA) is Prompt.OUT_OF_SERVICE and lets_people_out(door)
    door.done(door.remote.resume())
    assert door.enter("ada", ADA) is Prompt.GRANTED


@pytest.mark.parametrize("mode", ["two-factor", "hand-alone"])
def test_an_idle_terminal_writes_nothing(open_door, mode):
    door = open_door(wired(mode=mode))

    def files():
        return {path: path.stat().st_mtime_ns for path in door.data_dir.iterdir()}

    before = files()
    for _ in range(100):
        door.step(100)
    assert files() == before


@pytest.mark.parametrize(
    "config",
    [
        wired(mode="hand-alone", liveness=False),
        wired(lock={"pin": 18, "unlock_level": "high"}),
        wired(lock={}),
        Config({**wired().values, "extractor": {"enhance": "full"}}),
    ],
    ids=["unsafe", "another pin", "no pin", "uncalibrated"],
)
def test_a_bad_config_is_rejected_and_the_last_good_one_stays(door, config):
    with pytest.raises(ConfigError, match="last good config stays"):
        reloaded(door, config)
    assert door.history == SHUT
    assert door.enter("ada", ADA) is Prompt.GRANTED
    assert len(door.log("config_rejected")) == 1


@pytest.mark.parametrize("finder", ["palm-valleys", "knuckle-outline"])
def test_a_finder_that_the_liveness_check_cannot_work_with_is_refused(door, finder):
    roi = {"roi": {"plugin": finder}}
    with pytest.raises(ConfigError, match=f"roi.plugin: {finder} .* door.liveness = false"):
        door.checked(Config(wired().values | roi))
    assert door.checked(Config(wired(liveness=False).values | roi)).algorithms["roi"] == finder


OPEN_HAND = np.outer(np.arange(21) ** 4 / 10_000, (1, 1))


@pytest.mark.parametrize("landmarks", [None, OPEN_HAND])
def test_the_log_says_when_no_fingers_were_there_to_watch(door, monkeypatch, landmarks):
    find = PalmFinder.find
    monkeypatch.setattr(PalmFinder, "find", lambda *args: replace(find(*args), landmarks=landmarks))
    assert door.enter("ada", ADA, moving=False) is Prompt.REFUSED
    entry = door.terminal.desk.last_entry()
    assert entry.reason == "not_live"
    assert ("no finger joints" in entry.detail) == (landmarks is None)


def test_a_good_config_takes_effect_without_a_pulse(door):
    reloaded(door, wired(mode="hand-alone"))
    door.wait(0.5)
    assert door.history == SHUT
    assert door.attempt(frames=hand(ADA)) is Prompt.GRANTED


class BrokenBridge:
    name, settings, problem, is_output = "mqtt", 1, "", True
    start = stop = lambda *_: None
    on_status = on_event = on_timing = fail


def test_a_bridge_that_raises_is_reported_and_the_door_works(open_door):
    door = open_door(bridges=[BrokenBridge()])
    assert door.enter("ada", ADA) is Prompt.GRANTED
    assert "broken" in door.status.faults[Part.MQTT]


class QuietPanel:
    name, settings, problem, is_output = "osdp", 1, "", True
    start = stop = on_status = on_event = on_timing = lambda *_: None

    def __init__(self):
        self.sent = []

    def on_grant(self, grant, credential):
        self.sent.append((grant.person, credential.number))


def test_a_panel_gets_the_credential_and_gives_the_answer(open_door):
    with pytest.raises(ConfigError, match="owns the lock"):
        open_door(bridges=[QuietPanel()])
    with pytest.raises(ConfigError, match="exit_button: the access panel owns the lock"):
        open_door(wired(lock={}), bridges=[QuietPanel()])
    door = open_door(wired(lock={}, inputs={}), bridges=[panel := QuietPanel()])
    door.office.people.set_panel("ada", PanelCredential(PanelFormat.H10301, 1, 77))
    door.remote.panel_feedback("red", False)
    assert door.enter("ben", BEN) is Prompt.NOT_ALLOWED
    assert door.enter("ada", ADA) is Prompt.ASKING_PANEL
    for colour, prompt in (("red", Prompt.ASKING_PANEL), ("green", Prompt.GRANTED)):
        door.remote.panel_feedback(colour, True)
        door.step()
        assert door.status.screen.prompt is prompt
    assert panel.sent == [("ada", 77)] and not door.status.unlocked
