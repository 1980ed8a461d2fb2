"""A camera in front of which drawn people do what the terminal asks of them."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from palmgate.drawn import DrawnHand, empty_scene
from palmgate.values import Frame, Image
from palmgate_device.camera.supervisor import CameraState, CameraStatus
from palmgate_device.door.setup import Frames
from palmgate_device.door.view import Prompt, Status

FRAMES_PER_SECOND = 15
PATIENCE_SECONDS = 30
"""How long a visitor stays when the terminal takes no notice of them."""
_NOT_LOOKING = {
    *(Prompt.READY, Prompt.GRANTED, Prompt.REFUSED, Prompt.NOT_ALLOWED, Prompt.WAIT),
    *(Prompt.ENROLLED, Prompt.NOT_ENROLLED, Prompt.OUT_OF_SERVICE),
}


@dataclass
class _Visit:
    hand: DrawnHand
    film: Iterator[Image]
    noticed: bool = False
    arrived: float = field(default_factory=time.monotonic)


class VisitorCamera:
    """Between visits it shows an empty scene, or what a real camera sees."""

    def __init__(self, real: Frames | None = None) -> None:
        self._real = real
        self._visit: _Visit | None = None
        self._shots = count(100)
        self._seconds = self._read_at = time.monotonic()

    @property
    def status(self) -> CameraStatus:
        return self._real.status if self._real else CameraStatus(CameraState.READY, live=True)

    def start(self) -> None:
        if self._real:
            self._real.start()

    def stop(self) -> None:
        if self._real:
            self._real.stop()

    def present(self, hand: DrawnHand) -> None:
        """Hold a hand up, opening and closing, until the terminal has answered."""
        self._visit = _Visit(hand, hand.film(next(self._shots), FRAMES_PER_SECOND))

    def follow(self, status: Status) -> None:
        if (visit := self._visit) is None:
            return
        if status.screen.prompt in _NOT_LOOKING:
            if visit.noticed or time.monotonic() - visit.arrived > PATIENCE_SECONDS:
                self._visit = None
        elif status.screen.prompt is Prompt.OTHER_HAND and not visit.hand.left:
            self.present(replace(visit.hand, left=True))
        else:
            visit.noticed = True

    def read(self, limit_s: float) -> Frame | None:
        visit = self._visit
        if visit is None and self._real:
            return self._real.read(limit_s)
        time.sleep(max(self._read_at + 1 / FRAMES_PER_SECOND - time.monotonic(), 0))
        self._read_at = time.monotonic()
        # Frames carry the film's own time, so that a slow computer sees the same movement.
        self._seconds += 1 / FRAMES_PER_SECOND
        return Frame(next(visit.film) if visit else empty_scene(), self._seconds)
