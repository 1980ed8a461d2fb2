"""The latest frame, kept in memory for as long as an administrator is looking."""

from collections.abc import Callable
from math import inf

import cv2
import numpy as np

from palmgate.values import Floats, Hint, Image, Sighting, resized
from palmgate_device.door.view import Preview

WIDTH_PX = 480
JPEG_QUALITY = 70
LINGER_S = 2.0


class Viewfinder:
    """The door loop only hands over a frame. Whoever looks does the encoding, once for all."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._asked_at = -inf
        self._latest: tuple[Image, Sighting | Hint | None, float] | None = None
        self._encoded: tuple[float, Preview] | None = None

    @property
    def wanted(self) -> bool:
        return self._now() - self._asked_at < LINGER_S

    def offer(self, frame: Image, seen: Sighting | Hint | None) -> None:
        self._latest = (frame, seen, self._now()) if self.wanted else None

    def look(self) -> Preview | None:
        """None until a frame has come, which the first call asks for."""
        self._asked_at = now = self._now()
        latest, encoded = self._latest, self._encoded
        if latest is None or now - latest[2] > LINGER_S:
            return None
        if encoded is None or encoded[0] != latest[2]:
            encoded = self._encoded = (latest[2], _preview(latest[0], latest[1]))
        return encoded[1]


def _preview(frame: Image, seen: Sighting | Hint | None) -> Preview:
    height, width = frame.shape[:2]
    small = frame if width <= WIDTH_PX else resized(frame, WIDTH_PX, height * WIDTH_PX // width)
    jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
    if not isinstance(seen, Sighting):
        return Preview(jpeg, [], [], seen.advice if seen else "")

    def shares(points: Floats) -> list[tuple[float, float]]:
        scaled = np.asarray(points, float)[:, :2] / (width, height)
        return [(x, y) for x, y in scaled.round(4).tolist()]

    joints = [] if seen.landmarks is None else shares(seen.landmarks)
    return Preview(jpeg, [shares(corners) for corners in seen.corners], joints, "")
