import cv2
import numpy as np
import pytest

from palmgate.config import Config
from palmgate.errors import CameraError, ConfigError
from palmgate.plugin import Kind
from palmgate_plugins.capture import webcam


class Driver:
    """Holds back old frames, as V4L2 does. Each has the scene's level when it was taken."""

    def __init__(self):
        self.scene, self.held, self.plugged_in = 0, [], True

    def isOpened(self):
        return self.plugged_in

    def set(self, key, value):
        if key == cv2.CAP_PROP_BUFFERSIZE:
            self.held = [self.scene] * value

    def grab(self):
        self.held.append(self.scene)
        self.grabbed = self.held.pop(0)
        return self.plugged_in

    def retrieve(self):
        return True, np.full((4, 4, 3), self.grabbed, np.uint8)


@pytest.fixture
def driver(monkeypatch):
    driver = Driver()
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: driver)
    return driver


def made(**options):
    return Config({"capture": {"plugin": "webcam", **options}}).choice(Kind.CAPTURE).create()


def test_frames_from_before_a_pause_are_skipped(driver, monkeypatch):
    capture = made()
    capture.open()
    capture.read()
    driver.scene = 200
    monkeypatch.setattr(webcam, "PAUSE_S", 0)
    assert capture.read()[0, 0, 0] == 200


def test_an_unplugged_webcam_is_an_error(driver):
    capture = made()
    capture.open()
    driver.plugged_in = False
    with pytest.raises(CameraError, match="has stopped"):
        capture.read()
    with pytest.raises(CameraError, match="can't be opened"):
        made().open()


@pytest.mark.parametrize("device", ["hand.mp4", "/dev/../tmp/hand.mp4", "/dev/shm/hand.mp4", -1])
def test_a_recording_cannot_pass_for_a_webcam(device):
    with pytest.raises(ConfigError, match=r"capture\.device"):
        made(device=device)
