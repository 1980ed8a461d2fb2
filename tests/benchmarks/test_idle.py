"""What `palmgate run` costs while nobody is there: the door, the camera and the console."""

import os
import time
from pathlib import Path

import cv2
import pytest

import palmgate
from palmgate.drawn import empty_scene
from palmgate_device.camera.fake import FakeCamera
from support.door import logged
from support.door_process import WIRING, Running
from support.ports import answers, free_ports
from support.shots import photos
from support.waiting import eventually

MOST_OF_A_CORE = 0.05
SETTLE_S, MEASURE_S = 3, 20


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize("source", ["recording", "live camera and pins"])
@pytest.mark.parametrize("mode", ["two-factor", "hand-alone"])
def test_an_idle_terminal_uses_under_five_percent_of_a_core(tmp_path, mode, source):
    data, config, (port, screen_port) = tmp_path / "data", tmp_path / "door.toml", free_ports(2)
    with palmgate.open(data) as gate:
        gate.enroll("ada", photos(1))
    text = f"[console]\nport = {port}\nscreen_port = {screen_port}\n[door]\nmode = '{mode}'\n"
    scenes = [empty_scene(shot) for shot in range(5)]
    if source == "recording":
        for shot, scene in enumerate(scenes):
            cv2.imwrite(str(tmp_path / f"{shot}.jpg"), scene)
        config.write_text(f"{text}[capture]\nplugin = 'files'\npath = '.'\nloop = true")
        running = Running.real(config, data)
    else:
        FakeCamera(tmp_path / "camera").show(scenes)
        config.write_text(text + WIRING)
        running = Running.on_mock_pins(config, data, tmp_path / "camera")
    with running as terminal:
        terminal.until(lambda status: status.camera == "ready" and not status.faults)
        eventually(lambda: answers(port))
        time.sleep(SETTLE_S)
        family, log = terminal.family(), logged(data)
        before = [cpu_seconds(pid) for pid in family]
        time.sleep(MEASURE_S)
        shares = [
            (cpu_seconds(pid) - was) / MEASURE_S for pid, was in zip(family, before, strict=True)
        ]
        assert terminal.family() == family and len(family) == 3 and logged(data) == log
    each = " + ".join(f"{share:.1%}" for share in shares)
    print(f"\nidle, {mode}, {source}: {sum(shares):.1%} of a core ({each})")
    assert sum(shares) < MOST_OF_A_CORE
