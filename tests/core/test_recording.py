import cv2
import numpy as np
import pytest

from palmgate import recording
from palmgate.errors import InputError
from palmgate.recording import Recording
from support.shots import write_video

LEVELS = (20, 60, 100, 140)


def greys():
    return [np.full((48, 64, 3), level, np.uint8) for level in LEVELS]


def read(source):
    frames = list(Recording.of(source).frames)
    return [frame.image.mean() for frame in frames], [frame.seconds for frame in frames]


@pytest.mark.parametrize("name", ["visit.mp4", "VISIT.MOV", "visit.avi", "a %d: b.mkv"])
def test_a_video_keeps_its_own_time(tmp_path, name):
    levels, times = read(write_video(tmp_path / name, greys(), fps=8))
    assert levels == pytest.approx(LEVELS, abs=6)
    assert times == pytest.approx([0, 0.125, 0.25, 0.375])


def test_a_folder_is_played_in_name_order_at_ten_frames_a_second(tmp_path):
    for name, image in reversed(list(zip("abcd", greys(), strict=True))):
        cv2.imwrite(str(tmp_path / f"{name}.png"), image)
    (tmp_path / "notes.txt").touch()
    assert read(tmp_path) == (list(LEVELS), pytest.approx([0, 0.1, 0.2, 0.3]))


@pytest.mark.parametrize(
    ("content", "problem"),
    [(None, "No such file"), (b"", "not a video"), (b"x" * 999, "not a video")],
)
def test_a_bad_video_is_one_clear_error(tmp_path, content, problem):
    if content is not None:
        (tmp_path / "visit.mp4").write_bytes(content)
    with pytest.raises(InputError, match=f"visit.mp4: {problem}"):
        read(tmp_path / "visit.mp4")


def test_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(InputError, match="must hold images"):
        read(tmp_path)


def test_a_video_past_the_limit_is_refused_before_its_first_frame(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "MOST_FRAMES", 3)
    with pytest.raises(InputError, match="limit of 3 frames"):
        next(iter(Recording.of(write_video(tmp_path / "long.mp4", greys())).frames))
