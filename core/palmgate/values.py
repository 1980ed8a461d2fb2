"""The values that pass along the way of a frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[Any]
"""8-bit pixels: grey (rows, columns) or BGR (rows, columns, 3)."""

Floats: TypeAlias = NDArray[Any]
"""An array of floating-point numbers, of either precision."""

Arrays: TypeAlias = Mapping[str, NDArray[Any]]
"""What one extractor makes of one crop."""

Features: TypeAlias = tuple[Arrays, ...]
"""What all the configured extractors make of one crop, in the config's order."""


class Trait(StrEnum):
    """The skin that is recognised. Each trait has its own enrolment."""

    PALM = "palm"
    KNUCKLE = "knuckle"


CORE_SIZE_PX = {Trait.PALM: (192, 192), Trait.KNUCKLE: (256, 128)}
"""Width and height of the canonical frame's core: the part that extractors usually read."""

MARGIN = 0.125
"""What is kept around the core on each side, as a share of the core's width or height."""


BLACK_LEVELS = 4
"""Added before a logarithm, which would otherwise blow up the noise in the shadows."""


class Hint(StrEnum):
    """Why a frame can't be used. It is a reason to try again, not an error."""

    NO_HAND = "no_hand"
    TOO_FAR = "too_far"
    TOO_NEAR = "too_near"
    OUT_OF_VIEW = "out_of_view"
    TOO_DARK = "too_dark"
    TOO_BRIGHT = "too_bright"
    BLURRED = "blurred"
    WRONG_SIDE = "wrong_side"
    CLOSED = "closed"

    @property
    def advice(self) -> str:
        """What to tell the person."""
        return _ADVICE[self]


_ADVICE = {
    Hint.NO_HAND: "No hand in view: hold your open hand up to the camera",
    Hint.TOO_FAR: "Too far: come closer",
    Hint.TOO_NEAR: "Too near: move your hand further back",
    Hint.OUT_OF_VIEW: "Partly out of view: move your hand to the middle",
    Hint.TOO_DARK: "Too dark: move into the light",
    Hint.TOO_BRIGHT: "Too bright: move out of the glare",
    Hint.BLURRED: "Blurred: hold still",
    Hint.WRONG_SIDE: "Wrong side: turn your hand over",
    Hint.CLOSED: "Open your hand",
}


def grey(image: Image) -> Image:
    """The image without colour."""
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def log_light(image: Image) -> Floats:
    """The logarithm of grey levels. It turns light, which multiplies, into an offset."""
    return cv2.log(image.astype(np.float32) + BLACK_LEVELS)


def resized(image: Image, width: int, height: int) -> Image:
    """The image at another size, without aliasing."""
    shrinks = width < image.shape[1]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    return cv2.resize(image, (width, height), interpolation=method)


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture of a camera or a recording."""

    image: Image
    seconds: float = 0.0
    """When it was taken: on a monotonic clock, or by the recording's own."""


@dataclass(frozen=True, eq=False)
class Crop:
    """A grey region of interest in its trait's canonical frame, never mirrored.

    A palm has its fingers up. A knuckle has its finger lying along the x axis.
    """

    image: Image
    part: str = ""
    """Which of a frame's several crops this is. Only crops of the same part are compared."""
    margin: float = 0.0
    """How much of the image lies around the core: MARGIN, or 0 for a ready-made crop."""
    corners: Floats = field(default_factory=lambda: np.zeros((0, 2), np.float32))
    """Where the core lay in its frame, if known. The pipeline takes it from the sighting."""
    frame_size: tuple[int, int] | None = None
    """That frame's width and height, if known."""

    @classmethod
    def cut(cls, frame: Image, corners: Floats, trait: Trait, part: str = "") -> Self:
        """Cut the canonical frame whose core has these corners, clockwise from its top left."""
        core = np.array(CORE_SIZE_PX[trait], np.float32)
        width, height = np.rint(core * (1 + 2 * MARGIN)).astype(int).tolist()
        corners = np.asarray(corners, np.float32)
        # warpAffine takes no areas into account, so a large hand is cut large and then shrunk.
        zoom = max(1, round(float(np.linalg.norm(corners[1] - corners[0]) / core[0])))
        target = (np.array([[0, 0], [1, 0], [1, 1]]) + MARGIN) * core * zoom - 0.5
        image = cv2.warpAffine(
            frame,
            cv2.getAffineTransform(corners[:3], target.astype(np.float32)),
            (width * zoom, height * zoom),
            flags=cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return cls(resized(grey(image), width, height), part, MARGIN)

    def core(self, width: int, height: int) -> Image:
        """The crop without its margin, at the given size."""
        return resized(self.middle(1), width, height)

    def middle(self, cores: float) -> Image:
        """The part of the image that is this many times as wide and as high as the core."""
        rows, columns = self.image.shape
        share = (1 - cores / (1 + 2 * self.margin)) / 2
        top, left = round(rows * share), round(columns * share)
        return self.image[top : rows - top, left : columns - left]


@dataclass(frozen=True, eq=False)
class Sighting:
    """A hand found in a frame. Positions are x, y in the frame's pixels."""

    crops: tuple[Crop, ...]
    corners: tuple[Floats, ...] = ()
    """For each crop that the finder cut, the four corners of its core."""
    landmarks: Floats | None = None
    """The hand's 21 joints in MediaPipe's order, where the finder knows them."""
    tracked: bool = False
    """Whether the hand was followed from the previous sighting rather than found afresh."""
