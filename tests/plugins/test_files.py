import cv2
import numpy as np
import pytest

from palmgate.config import Config
from palmgate.errors import CameraError
from palmgate.plugin import Kind


def opened(**options):
    camera = Config({"capture": {"plugin": "files", **options}}).choice(Kind.CAPTURE).create()
    camera.open()
    return camera


def levels(camera, count):
    frames = [camera.read() for _ in range(count)]
    return [None if frame is None else round(frame.mean() / 50) for frame in frames]


@pytest.fixture
def folder(tmp_path):
    for level, name in enumerate(["a.png", "b.JPG"], 1):
        cv2.imwrite(str(tmp_path / name), np.full((48, 64), 50 * level, np.uint8))
    (tmp_path / "notes.txt").write_text("not an image")
    return tmp_path


def test_a_folder_plays_in_order_once_or_for_ever(folder):
    assert not opened(path=folder).live
    assert levels(opened(path=folder), 3) == [1, 2, None]
    assert levels(opened(path=folder, loop=True), 5) == [1, 2, 1, 2, 1]


def test_a_list_may_hold_videos(folder):
    video = cv2.VideoWriter(str(folder / "film.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 48))
    for level in (3, 4):
        video.write(np.full((48, 64, 3), 50 * level, np.uint8))
    video.release()
    assert levels(opened(path=[folder / "film.avi", folder / "a.png"]), 4) == [3, 4, 1, None]


@pytest.mark.parametrize("name", ["missing", "empty", "notes.txt"])
def test_nothing_to_play_is_an_error(folder, name):
    (folder / "empty").mkdir()
    with pytest.raises(CameraError, match=name):
        opened(path=folder / name, loop=True).read()
