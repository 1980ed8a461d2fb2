import importlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from palmgate.config import Config
from palmgate.errors import CameraError, ConfigError
from palmgate_device.camera.fake import FakeCamera
from palmgate_device.camera.supervisor import Camera, CameraState, Patience
from palmgate_device.camera.worker import LiveFrames
from support.waiting import PATIENCE_S, eventually

BRISK = Patience(read_s=1.5, frozen_s=0.2, retry_s=0.1, idle_check_s=0.05)
UNHURRIED = Patience(open_s=PATIENCE_S, read_s=PATIENCE_S, idle_check_s=PATIENCE_S, fresh_s=0.05)


class Watched(Camera):
    """Keeps every status, since polling could miss a short one."""

    def __init__(self, capture):
        super().__init__(Config(), live_only=True, capture=capture, patience=BRISK)
        self.seen = []

    def _report(self, **changes):
        super()._report(**changes)
        self.seen.append(self.status)


@pytest.fixture
def fake(tmp_path):
    return FakeCamera(tmp_path / "camera")


@pytest.fixture
def recording(tmp_path):
    for level in (10, 20):
        cv2.imwrite(str(tmp_path / f"{level}.png"), np.full((8, 8), level, np.uint8))
    return tmp_path


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_each_kind_of_fault_is_reported_and_ends_by_itself(fake):
    with Watched(fake) as camera:
        assert camera.read(PATIENCE_S)
        for harm, problem in [
            (fake.hang, "hangs"),
            (fake.unplug, "unplugged"),
            (fake.freeze, "repeats one frame"),
            (lambda: os.kill(camera.pid, signal.SIGKILL), "ended unexpectedly"),
        ]:
            before, process = camera.status.restarts, camera.pid
            camera.seen.clear()
            harm()
            eventually(lambda: any(problem in each.problem for each in camera.seen))  # noqa: B023
            fake.mend()
            eventually(lambda: camera.status.state is CameraState.READY)
            assert camera.read(PATIENCE_S)
            assert camera.status.restarts > before
            assert not is_running(process)
        process = camera.pid
    assert not is_running(process)


def test_a_camera_that_is_still_frozen_after_a_restart_stays_at_fault(fake):
    fake.freeze()
    with Watched(fake) as camera:
        eventually(lambda: camera.status.restarts >= 2)
        assert camera.read(0.01) is None
    assert {status.state for status in camera.seen} == {CameraState.FAULT}


def test_slow_imports_are_not_taken_for_a_hang(tmp_path, monkeypatch):
    for number in range(5):
        (tmp_path / f"slow{number}.py").write_text("import time; time.sleep(0.3)")
    (tmp_path / "slow_camera.py").write_text("""
class SlowCamera:
    live, read = False, None
    def open(self):
        import slow0, slow1, slow2, slow3, slow4""")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    slow = importlib.import_module("slow_camera").SlowCamera()
    with Camera(Config(), live_only=False, capture=slow, patience=Patience(open_s=1.2)) as camera:
        eventually(lambda: camera.status.state is CameraState.READY)


def test_a_black_night_is_no_frozen_camera():
    class Still:
        def __init__(self, frame):
            self.read = lambda: frame

    night = LiveFrames(Still(np.zeros((8, 8), np.uint8)), frozen_s=0)
    assert night.read().max() == night.read().max() == 0
    picture = LiveFrames(Still(np.arange(64, dtype=np.uint8).reshape(8, 8)), frozen_s=0)
    picture.read()
    with pytest.raises(CameraError, match="repeats"):
        picture.read()


def test_an_idle_camera_takes_no_frames_and_keeps_no_stale_one(fake):
    fake.show(np.full((4, 64), level, np.uint8) for level in range(100))
    with Camera(Config(), live_only=True, capture=fake, patience=UNHURRIED) as camera:
        first = camera.read(PATIENCE_S)
        time.sleep(0.5)
        asked = time.monotonic()
        second = camera.read(PATIENCE_S)
    taken_between = second.image[-1, 0] - first.image[-1, 0] - 1
    # One frame is fetched ahead. Unless that took all of the pause, it is stale and is dropped.
    assert (taken_between, second.seconds >= asked) in [(1, True), (0, False)]


def test_a_recording_loses_no_frame_and_ends(recording):
    config = Config({"capture": {"path": recording}})
    with Camera(config, live_only=False, patience=UNHURRIED) as camera:
        first = camera.read(PATIENCE_S)
        time.sleep(0.2)
        assert [first.image[0, 0], camera.read(PATIENCE_S).image[0, 0]] == [10, 20]
        assert camera.read(0.01) is None
        eventually(lambda: camera.status.state is CameraState.ENDED)
        assert camera.status.live is False


def test_a_real_door_refuses_a_recording(recording):
    with pytest.raises(ConfigError, match="never open a real door"):
        Camera(Config({"capture": {"plugin": "files", "path": recording}}), live_only=True)


def test_at_a_real_door_a_missing_camera_is_a_fault_and_no_fallback(recording, capfd):
    config = Config({"capture": {"path": recording, "camera": 99}})
    with Camera(config, live_only=True, patience=UNHURRIED) as camera:
        eventually(lambda: camera.status.state is CameraState.FAULT)
        assert camera.read(0.1) is None
    assert "Playing" not in capfd.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="the parent-death signal is Linux's")
def test_a_stuck_camera_process_dies_with_its_parent(tmp_path):
    script = """
import pathlib, sys, time
from palmgate.config import Config
from palmgate_device.camera.fake import FakeCamera
from palmgate_device.camera.supervisor import Camera, Patience
fake = FakeCamera(pathlib.Path(sys.argv[1]))
with Camera(Config(), live_only=True, capture=fake, patience=Patience(60, 60)) as camera:
    camera.read(60)
    print(camera.pid, flush=True)
    time.sleep(60)"""
    command = [sys.executable, "-c", script, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        child = int(parent.stdout.readline())
        os.kill(child, signal.SIGSTOP)
        parent.kill()
    eventually(lambda: not is_running(child))
