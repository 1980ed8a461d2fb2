import json
import os
import subprocess
import sys

import cv2
import pytest

import palmgate
from palmgate.config import Config
from palmgate.pipeline import Pipeline
from palmgate.store.database import Store
from palmgate_device.camera.fake import FakeCamera
from palmgate_device.camera.supervisor import Camera, Patience
from palmgate_device.doctor import disk, examination, optics, wiring
from palmgate_device.doctor.examination import Examination
from palmgate_device.doctor.finding import Verdict
from palmgate_device.door.setup import Setup
from palmgate_device.door.view import Status
from palmgate_device.settings import DoorSettings
from support import pi_camera
from support.shots import photo, run_palmgate
from support.waiting import PATIENCE_S

LOCK = {"door": {"lock": {"pin": 17, "unlock_level": "high"}}}
NOBODY = 65534


@pytest.fixture
def data(tmp_path):
    Store(tmp_path / "data").close()
    return tmp_path / "data"


def examined(tmp_path, text, fake):
    def camera(config, live_only):
        patience = Patience(PATIENCE_S, PATIENCE_S)
        return Camera(config, live_only=live_only, capture=fake, patience=patience)

    (tmp_path / "door.toml").write_text(text)
    return dict(Examination(tmp_path / "door.toml", tmp_path / "data", camera).findings())


def failures(findings):
    return {name for name, finding in findings.items() if finding.verdict is Verdict.FAILED}


def put(root, path, text=""):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)


def test_a_sound_installation_passes(tmp_path, data, monkeypatch):
    monkeypatch.setattr(examination, "GLANCE_S", PATIENCE_S)
    with palmgate.open(data) as gate:
        gate.enroll("Ada", photo(1))
    fake = FakeCamera(tmp_path / "camera")
    fake.show([photo(1)])
    findings = examined(tmp_path, "", fake)
    assert failures(findings) == set()
    for check in ("config", "permissions", "store", "models", "camera", "focus"):
        assert findings[check].verdict is Verdict.OK
    assert "people: 1;" in findings["store"].found
    assert "simulated" in findings["gpio"].found


def test_every_fault_is_found_in_one_go(tmp_path, data, monkeypatch):
    monkeypatch.setitem(sys.modules, "lgpio", None)
    fake = FakeCamera(tmp_path / "camera")
    fake.unplug()
    data.chmod(0o755)
    (data / "palmgate.key").unlink()
    text = """roi.models = "nowhere"
door.keypad = "unplugged"
door.lock = {pin = 17, unlock_level = "high"}"""
    findings = examined(tmp_path, text, fake)
    assert failures(findings) == {"permissions", "store", "gpio", "keypad", "models", "camera"}
    assert findings["permissions"].mend == f"sudo chmod 700 {data}"
    assert findings["focus"].verdict is Verdict.SKIPPED
    assert not (tmp_path / "nowhere").exists()


def test_the_command_names_a_bad_key_and_goes_on(tmp_path, data):
    (tmp_path / "door.toml").write_text("[door]\nnmae = 'Front'")
    result = run_palmgate(
        "doctor", "--json", PALMGATE_CONFIG=tmp_path / "door.toml", PALMGATE_DATA_DIR=data
    )
    findings = json.loads(result.stdout)
    assert result.returncode == 2
    assert "door.nmae" in findings["config"]["found"]
    assert (findings["store"]["verdict"], findings["camera"]["verdict"]) == ("ok", "skipped")


def test_a_damaged_page_is_found(data):
    size = (data / "palmgate.db").stat().st_size
    with (data / "palmgate.db").open("r+b") as file:
        file.seek(size - 4096)
        file.write(b"\xff" * 4096)
    assert disk.store(data).verdict is Verdict.FAILED


def test_a_secret_that_anyone_can_read_is_found(tmp_path, data):
    put(tmp_path, "osdp.key")
    (tmp_path / "osdp.key").chmod(0o644)
    assert "any user can read" in disk.permissions(data, None, [tmp_path / "osdp.key"]).found
    (tmp_path / "osdp.key").chmod(0o640)
    assert disk.permissions(data, None, [tmp_path / "osdp.key"]).verdict is Verdict.OK


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_of_another_user_is_found(data):
    os.chown(data / "palmgate.key", NOBODY, NOBODY)
    assert "chown -R 0:0" in disk.permissions(data, None, []).mend


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_under_sudo_the_checks_run_as_the_owner_of_the_data(data):
    os.chown(data, NOBODY, NOBODY)
    script = """
import os, pathlib, sys
from palmgate_device.doctor.disk import become_owner
become_owner(pathlib.Path(sys.argv[1]))
print(*os.getresuid(), *os.getresgid(), *os.getgroups())"""
    ids = subprocess.check_output([sys.executable, "-c", script, data])
    assert set(map(int, ids.split())) == {NOBODY}


def test_a_blurred_hand_fails_and_no_hand_is_not_judged():
    pipeline = Pipeline(Config())
    blurred = cv2.GaussianBlur(photo(1), (0, 0), photo(1).shape[0] / 80)
    assert "blurred" in optics.sharpness(pipeline, lambda: blurred, 0).found
    assert optics.sharpness(pipeline, lambda: 0 * blurred + 99, 0).verdict is Verdict.SKIPPED


def test_the_lens_check_gives_the_line_to_write(monkeypatch):
    _, camera = pi_camera.attach(monkeypatch)
    camera.capture_metadata.return_value = {"LensPosition": 8.0}
    assert optics.lens(Config()).mend == "write focus_cm = 12.5 under [capture]"
    assert optics.lens(Config({"capture": {"focus_cm": 12.5}})).verdict is Verdict.OK


def test_a_pin_that_would_outlive_a_crash_is_a_warning(tmp_path):
    setup, running = Setup.check(Config(LOCK)), Status(simulated_lock=False)
    parameter = "sys/module/pinctrl_rp1/parameters/persist_gpio_outputs"
    put(tmp_path, parameter, "Y\n")
    assert "strict_gpiod" in wiring.gpio(setup, running, tmp_path).mend
    put(tmp_path, parameter, "N\n")
    assert wiring.gpio(setup, running, tmp_path).verdict is Verdict.OK
    assert "restart" in wiring.gpio(setup, Status(simulated_lock=True), tmp_path).mend


def test_the_clock_needs_a_source_and_hardware(tmp_path):
    assert "can't be trusted" in wiring.clock(Status(), tmp_path).found
    assert "hardware clock" in wiring.clock(Status(clock_source="NTP"), tmp_path).mend
    put(tmp_path, "sys/class/rtc/rtc0/since_epoch")
    assert wiring.clock(Status(clock_source="NTP"), tmp_path).verdict is Verdict.OK


def test_only_a_two_factor_door_misses_a_keypad():
    assert wiring.keypad(DoorSettings()).verdict is Verdict.WARNING
    assert wiring.keypad(DoorSettings(mode="hand-alone")).verdict is Verdict.SKIPPED
