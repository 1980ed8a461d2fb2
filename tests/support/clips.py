"""Real clips of hands, as filmed and as a door's camera would give them."""

import csv
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

import cv2
import numpy as np

from palmgate.posture import openness
from palmgate.values import Sighting
from support import real_set
from support.finders import finder
from support.sheets import SIZE_PX

BURST_FPS = 10
"""Folders of frames don't say how fast they were taken."""
DOOR_PALM_PX = 100


def followed(visit, name="palm"):
    """Each frame with what the finder makes of it, and its time."""
    previous = None
    for frame, seconds in visit:
        seen = finder(name).find(frame, previous)
        previous = seen if isinstance(seen, Sighting) else previous
        yield frame, seen, seconds


@dataclass(frozen=True)
class Clip:
    """One visit of `home-clips`."""

    name: str
    hand: str
    movement: str

    @cached_property
    def fps(self):
        if self._path.is_dir():
            return BURST_FPS
        return cv2.VideoCapture(str(self._path)).get(cv2.CAP_PROP_FPS)

    def filmed(self):
        """The frames at their own size."""
        if self._path.is_dir():
            yield from (cv2.imread(str(path)) for path in sorted(self._path.iterdir()))
            return
        video = cv2.VideoCapture(str(self._path))
        while (frame := video.read()[1]) is not None:
            yield frame

    @cached_property
    def at_door(self):
        """The frames at 640x480, with the hand in the middle and its palm DOOR_PALM_PX wide."""
        some = [seen for _, seen, _ in followed(islice(self.timed(self.filmed()), 0, 45, 4))]
        widest = max(some, key=lambda seen: openness(seen.landmarks))
        zoom = DOOR_PALM_PX / float(np.linalg.norm(widest.corners[0][1] - widest.corners[0][0]))
        shift = np.rint(np.array(SIZE_PX) / 2 - zoom * widest.landmarks[9])
        move = np.column_stack([np.eye(2), shift])
        small = (
            cv2.resize(frame, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
            for frame in self.filmed()
        )
        edge = cv2.BORDER_REPLICATE
        return [cv2.warpAffine(each, move, SIZE_PX, borderMode=edge) for each in small]

    @cached_property
    def landmarks(self):
        """Of each frame at the door. Only for clips that show the hand throughout."""
        return [seen.landmarks for _, seen, _ in followed(self.timed(self.at_door))]

    @cached_property
    def openness(self):
        return np.array([openness(each) for each in self.landmarks])

    def timed(self, frames, fps=None, phase=0):
        """The frames with their times, thinned to a rate. The phase is the first one kept."""
        step = max(1, self.fps / (fps or self.fps))
        due = phase
        for number, frame in enumerate(frames):
            if number >= round(due):
                due += step
                yield frame, number / self.fps

    def phases(self, fps):
        """Every frame at which thinning to this rate may start."""
        return range(round(self.fps / fps))

    @property
    def _path(self):
        return real_set("home-clips") / self.name


def clip(name):
    return _everything()[name]


def clips(*movements):
    """The clips that show any of these movements."""
    return [each for each in _everything().values() if each.movement in movements]


@cache
def _everything():
    """Skips the test without the clips."""
    with (real_set("home-clips") / "index.csv").open() as index:
        rows = csv.DictReader(index)
        return {row["path"]: Clip(row["path"], row["hand"], row["movement"]) for row in rows}
