import subprocess
import sys

import cv2
import numpy as np
import pytest

from palmgate.config import Config
from palmgate.errors import CameraError
from palmgate.plugin import Kind
from support import pi_camera

pytestmark = pytest.mark.reference


def made(plugin="picamera2", **options):
    return Config({"capture": {"plugin": plugin, **options}}).choice(Kind.CAPTURE).create()


def opened(plugin="picamera2", **options):
    capture = made(plugin, **options)
    capture.open()
    return capture


@pytest.fixture
def recording(tmp_path):
    cv2.imwrite(str(tmp_path / "frame.png"), np.full((8, 8), 77, np.uint8))
    return tmp_path


def test_the_stand_in_refuses_what_the_real_library_would(monkeypatch):
    _, camera = pi_camera.attach(monkeypatch)
    with pytest.raises(TypeError):
        camera.capture_request(timeout=2)


def test_frames_are_bgr_fresh_released_and_never_awaited_for_ever(monkeypatch):
    _, camera = pi_camera.attach(monkeypatch)
    frame = opened().read()
    assert frame.shape == (648, 1152, 3)
    assert tuple(frame[0, 0]) == pi_camera.SCENE_RGB[::-1]
    asked = camera.capture_request.call_args.kwargs
    assert asked["flush"] is True
    assert isinstance(asked["wait"], float) and asked["wait"] > 0
    camera.capture_request.return_value.release.assert_called_once()


@pytest.mark.parametrize(
    ("modes", "width", "sensor", "size"),
    [
        (pi_camera.MODULE_3, 640, (2304, 1296), (640, 360)),
        (pi_camera.MODULE_3, 2560, (4608, 2592), (2560, 1440)),
        (pi_camera.MODULE_2, 333, (1640, 1232), (320, 240)),
        (pi_camera.MODULE_2, 1700, (3280, 2464), (1696, 1274)),
    ],
)
def test_every_size_shows_the_whole_field(monkeypatch, modes, width, sensor, size):
    _, camera = pi_camera.attach(monkeypatch, modes)
    opened(width=width)
    assert camera.configured["sensor"] == {"output_size": sensor, "bit_depth": 10}
    assert camera.configured["main"]["size"] == size


def test_focus_is_close_and_exposure_short_from_the_first_frame(monkeypatch):
    _, camera = pi_camera.attach(monkeypatch)
    opened(focus_cm=12.5, exposure_ms=4)
    controls = camera.configured["controls"]
    assert (controls["AfMode"], controls["LensPosition"], controls["ExposureTime"]) == (0, 8, 4000)
    assert controls["FrameDurationLimits"] == (33333, 33333)


def test_a_fixed_lens_gets_no_focus_controls(monkeypatch):
    _, camera = pi_camera.attach(monkeypatch, pi_camera.MODULE_2, motor=False)
    assert opened().measure_focus_cm() is None
    assert "LensPosition" not in camera.configured["controls"]


def test_focus_is_measured_in_the_unit_of_the_option(monkeypatch):
    _, camera = pi_camera.attach(monkeypatch)
    camera.capture_metadata.return_value = {"LensPosition": 6.25}
    assert opened().measure_focus_cm() == 16
    camera.autofocus_cycle.return_value = False
    with pytest.raises(CameraError, match="nothing near"):
        opened().measure_focus_cm()


@pytest.mark.parametrize("found", [[], [{"Id": "/base/scb/pcie@7d500000/usb@0,0-1.1"}]])
def test_a_missing_camera_is_not_constructed_since_that_leaks(monkeypatch, found):
    library, _ = pi_camera.attach(monkeypatch)
    library.global_camera_info.return_value = found
    with pytest.raises(CameraError, match="ribbon cable"):
        opened()
    library.assert_not_called()


def test_a_busy_camera_gives_the_real_cause(monkeypatch):
    library, _ = pi_camera.attach(monkeypatch)
    library.side_effect = RuntimeError("Camera __init__ sequence did not complete.")
    library.side_effect.__cause__ = RuntimeError("Device or resource busy")
    with pytest.raises(CameraError, match="resource busy"):
        opened()


def test_a_timed_out_capture_is_cancelled_before_closing(monkeypatch):
    _, camera = pi_camera.attach(monkeypatch)
    camera.capture_request.side_effect = TimeoutError
    capture = opened()
    with pytest.raises(CameraError, match="has stopped"):
        capture.read()
    capture.close()
    capture.close()
    assert [call[0] for call in camera.method_calls[-2:]] == ["cancel_all_and_flush", "close"]


def test_auto_prefers_the_pi_camera(monkeypatch, recording):
    pi_camera.attach(monkeypatch)
    capture = opened("auto", path=recording, width=640)
    assert capture.live
    assert capture.read().shape == (360, 640, 3)


def test_auto_falls_back_to_a_recording_and_says_so(monkeypatch, recording, caplog):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    capture = opened("auto", path=recording)
    assert not capture.live
    assert capture.read()[0, 0] == 77
    assert "Playing the recorded images" in caplog.text


def test_auto_with_nothing_to_fall_back_on_names_the_choices(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(CameraError, match=r"webcam.*capture\.path"):
        opened("auto")


def test_the_library_is_not_imported_until_the_camera_opens():
    script = """
import sys
from palmgate_plugins.capture.auto import AutoCamera, AutoOptions
AutoCamera(AutoOptions())
sys.exit("picamera2" in sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)
