"""Waking on motion: a comparison of thumbnails, so that an empty porch costs almost nothing."""

import cv2
import numpy as np

from palmgate.values import Floats, Image, grey

THUMBNAIL_PX = (32, 24)
SAMPLES_PER_CELL = 4
"""Along each side. Averaging them quietens the sensor's noise."""
CHANGE_GREY = 10
CHANGED_SHARE = 0.02


class MotionSensor:
    """Compares each frame with the one before."""

    def __init__(self) -> None:
        self._last: Floats | None = None

    def moved(self, frame: Image) -> bool:
        """Whether part of the picture has changed. A change in overall brightness doesn't count."""
        width, height = (side * SAMPLES_PER_CELL for side in THUMBNAIL_PX)
        sampled = grey(cv2.resize(frame, (width, height), interpolation=cv2.INTER_NEAREST))
        thumbnail = cv2.resize(sampled, THUMBNAIL_PX, interpolation=cv2.INTER_AREA)
        last, self._last = self._last, thumbnail.astype(np.float32) + 1
        if last is None:
            return False
        expected = last * np.median(self._last / last)
        return bool(np.mean(np.abs(self._last - expected) > CHANGE_GREY) > CHANGED_SHARE)
