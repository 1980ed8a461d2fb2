"""The pixels of a snapshot that show the hand. What is behind it proves nothing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from palmgate.values import Floats
from palmgate_plugins.liveness.snapshot import DIGITS, PALM, PALM_PX, SIDE_PX, Snapshot

FINGER_PX = 7
CELL_PX = 14
"""The spacing of the knots between which a picture's strength may vary."""
LEAST_CELL_PIXELS = 3


@dataclass(frozen=True, eq=False)
class Region:
    """Some pixels of a snapshot."""

    snapshot: Snapshot
    columns: Floats
    rows: Floats

    @classmethod
    def around(cls, snapshot: Snapshot, bones: Floats, palm: bool) -> Self:
        """The skin along these rows of joints, and that of the palm if asked for."""
        joints = np.rint([snapshot.joints.real, snapshot.joints.imag]).T.astype(np.int32)
        mask = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
        cv2.polylines(mask, list(joints[bones]), False, (1,), FINGER_PX)
        if palm:
            outline = cv2.convexHull(joints[PALM])
            cv2.polylines(cv2.fillConvexPoly(mask, outline, (1,)), [outline], True, (1,), FINGER_PX)
        # The pictures are blurred, so the squares of one colour on a chessboard say it all.
        mask[::2, ::2] = mask[1::2, 1::2] = 0
        rows, columns = np.nonzero(mask)
        return cls(snapshot, columns, rows)

    @classmethod
    def hand(cls, snapshot: Snapshot) -> Self:
        """The palm and all five digits."""
        return cls.around(snapshot, DIGITS, palm=True)

    @classmethod
    def palm(cls, snapshot: Snapshot) -> Self:
        """The palm and its outline."""
        return cls.around(snapshot, DIGITS[:0], palm=True)

    @cached_property
    def places(self) -> Floats:
        """Each pixel as x + yj."""
        return np.asarray(self.columns + 1j * self.rows, np.complex64)

    @cached_property
    def bends(self) -> Floats:
        """The terms of a quadratic, at each pixel. It covers a sheet's tilt and a gentle curl."""
        x, y = ((each - each.mean()) / PALM_PX for each in (self.columns, self.rows))
        return np.array([np.ones_like(x), x, y, x * x, x * y, y * y], np.float32)

    @cached_property
    def cells(self) -> Floats:
        """Each pixel's weight for the whole region, and then for each knot of a coarse grid."""
        knots = np.arange(0, SIDE_PX + CELL_PX, CELL_PX)[:, None]
        across, down = (
            np.maximum(0, 1 - abs(each - knots) / CELL_PX).astype(np.float32)
            for each in (self.columns, self.rows)
        )
        weights = (across[:, None] * down).reshape(-1, len(self.rows))
        return np.vstack([self.bends[:1], weights[weights.sum(axis=1) > LEAST_CELL_PIXELS]])

    def of(self, picture: Floats) -> Floats:
        """These pixels of a picture."""
        return np.asarray(picture[self.rows, self.columns])
