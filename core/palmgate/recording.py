"""What a visit is read from: a photo, a video, a folder of frames or a camera."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import cv2

from palmgate.errors import InputError
from palmgate.images import Source, images_in, read_frame
from palmgate.values import Frame

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".3gp", ".wmv"),
    *(".mpg", ".mpeg", ".mjpg", ".mjpeg", ".h264"),
}
FOLDER_FRAMES_PER_S = 10
MOST_FRAMES = 7200
"""In one visit: two minutes at 60 frames a second."""


@dataclass(frozen=True, eq=False)
class Recording:
    """The frames of one visit. They are read only as they are asked for."""

    frames: Iterable[Frame]
    count: float = math.inf
    """The most that there can be, where that is known."""

    @classmethod
    def of(cls, source: Source) -> Self:
        if isinstance(source, str | PathLike):
            path = Path(source)
            if path.is_dir():
                if not (images := images_in(path)):
                    raise InputError(f"{path}: a folder of frames must hold images; it has none")
                _check_length(path, len(images))
                return cls.of_images(images)
            if path.suffix.lower() in VIDEO_SUFFIXES:
                return cls(video_frames(path, limited=True))
        return cls.of_images([source])

    @classmethod
    def of_images(cls, images: Sequence[Source]) -> Self:
        frames = (Frame(read_frame(each), n / FOLDER_FRAMES_PER_S) for n, each in enumerate(images))
        return cls(frames, len(images))


def video_frames(path: Path, limited: bool = False) -> Iterator[Frame]:
    """Upright frames by the video's own clock. A `limited` video has at most MOST_FRAMES."""
    video = _opened(path)
    try:
        # Phones vary the rate, so the stamps come first. A raw stream has none.
        rate = video.get(cv2.CAP_PROP_FPS)
        step_s, seconds, count = 1 / (rate if rate > 0 else FOLDER_FRAMES_PER_S), 0.0, 0
        while (read := video.read())[0]:
            stamp = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            seconds = stamp if stamp > seconds or not count else seconds + step_s
            count += 1
            if limited:
                _check_length(path, max(count, video.get(cv2.CAP_PROP_FRAME_COUNT)))
            yield Frame(read_frame(read[1]), seconds)
        if not count:
            raise InputError(f"{path}: not a video that can be played, or cut short")
    finally:
        video.release()


def _opened(path: Path) -> cv2.VideoCapture:
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # Our own error says what is wrong.
    log = getattr(cv2.utils, "logging", cv2)  # OpenCV 4.11 has it at the top.
    level = log.setLogLevel(0)
    # An absolute path can't be taken for a network address or a device number.
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    log.setLogLevel(level)
    video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    return video


def _check_length(path: Path, frames: float) -> None:
    if frames > MOST_FRAMES:
        raise InputError(f"{path}: over the limit of {MOST_FRAMES:,} frames; cut it to one visit")
