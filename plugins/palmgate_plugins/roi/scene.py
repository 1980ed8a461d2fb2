"""A frame at the several sizes that the search for a hand needs."""

from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from palmgate.values import Hint, Image, grey
from palmgate_plugins.roi.box import Box

SMALLEST_PX = 48
"""A frame with a shorter side holds no hand worth looking for."""

THUMBNAIL_PX = 80
DARK_LEVEL = 24
BRIGHT_LEVEL = 235
"""A frame that is nearly all beyond one of these may hide a hand."""
FAINTEST_EDGE = 12
"""Grey levels in the thumbnail's Laplacian. The outline of any hand exceeds it."""
SKIN_SHADING = 0.35
"""How far most of a palm is from its median level, as a share of that level."""
SKIN_RED_OVER_BLUE = 1.05
LEAST_SKIN = 0.6
"""The share of the frame that a palm takes up when it is too near to be found."""
BACKLIGHT_LEVEL, BACKLIT_SHARE = 150, 0.3
"""Against an edge of the frame that is this bright, a shape of this share of it is backlit."""
SHAPE_PERCENT = 4
"""The darkest part of the frame that stands for such a shape."""


def is_colourless(image: Image) -> bool:
    """Whether the three channels of a picture are all the same."""
    return bool(((image[..., 0] == image[..., 1]) & (image[..., 1] == image[..., 2])).all())


def rim(image: Image) -> Image:
    """The pixels along the four edges of a picture."""
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


class Scene:
    """A frame and its halvings, each made when first asked for."""

    def __init__(self, frame: Image) -> None:
        if frame.ndim == 3 and frame.size and is_colourless(frame[::8, ::8]):
            frame = grey(frame)
        self.frame = frame
        self._halvings = [frame]

    def shrunk(self, most: float) -> tuple[Image, int]:
        """The frame shrunk by the largest power of two up to `most`, and that factor."""
        level = int(np.log2(max(1.0, min(most, min(self.frame.shape[:2]) / 8))))
        while len(self._halvings) <= level:
            last = self._halvings[-1]
            rows, columns = last.shape[0] // 2, last.shape[1] // 2
            even = last[: 2 * rows, : 2 * columns]
            self._halvings.append(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
        return self._halvings[level], 2**level

    def at_least(self, pixels: int) -> tuple[Image, int]:
        """The smallest halving whose long side has this many pixels, and its factor."""
        return self.shrunk(max(self.frame.shape[:2]) / pixels)

    def sample(self, box: Box, width: int, border: int = cv2.BORDER_CONSTANT) -> Image:
        """What is in the box, upright and this many pixels wide, with little aliasing."""
        image, factor = self.shrunk(1.3 * box.width / width)
        return box.scaled(1 / factor).sample(image, width, border)

    @property
    def whole(self) -> Box:
        """The square around the frame."""
        rows, columns = self.frame.shape[:2]
        return Box(complex(columns - 1, rows - 1) / 2, max(rows, columns))

    @cached_property
    def _edges(self) -> NDArray[np.bool_]:
        """Where the thumbnail, without its outermost pixels, has an edge in each channel."""
        curvature = cv2.Laplacian(self.at_least(THUMBNAIL_PX)[0], cv2.CV_16S)[1:-1, 1:-1]
        return np.asarray(abs(curvature) >= FAINTEST_EDGE)

    @property
    def blank(self) -> bool:
        """Whether there is plainly nothing to look for."""
        return min(self.frame.shape[:2]) < SMALLEST_PX or not self._edges.any()

    @property
    def contents(self) -> Box:
        """The square around all that stands out in a frame that is not blank."""
        x, y, width, height = cv2.boundingRect(np.atleast_3d(self._edges.view(np.uint8)).max(2))
        centre = complex(x + (width + 1) / 2, y + (height + 1) / 2)
        return Box(centre, max(width, height)).scaled(self.at_least(THUMBNAIL_PX)[1])

    @property
    def may_be_all_skin(self) -> bool:
        """Whether most of the frame is of one shade, which is reddish if it has a colour."""
        pixels = np.atleast_3d(self.at_least(THUMBNAIL_PX)[0][::2, ::2])
        blue, red = pixels[..., 0], pixels[..., -1]
        usual = float(np.median(red))
        alike = abs(red - usual) < SKIN_SHADING * usual
        if self.frame.ndim == 3:
            alike &= red > SKIN_RED_OVER_BLUE * blue
        return bool(usual > DARK_LEVEL and alike.mean() > LEAST_SKIN)

    @property
    def backlit_level(self) -> int | None:
        """The level of a dark shape against the light, if there is one."""
        thumbnail = grey(self.at_least(THUMBNAIL_PX)[0])
        light, shape = np.median(rim(thumbnail)), np.percentile(thumbnail, SHAPE_PERCENT)
        return int(shape) if light > BACKLIGHT_LEVEL and shape < BACKLIT_SHARE * light else None

    @cached_property
    def colourless(self) -> "Scene":
        """The same scene in grey."""
        return self if self.frame.ndim == 2 else Scene(grey(self.frame))

    def why_empty(self) -> Hint:
        """The hint for a frame in which no hand was found."""
        if min(self.frame.shape[:2]) < SMALLEST_PX:
            return Hint.NO_HAND
        darkest, brightest = np.percentile(grey(self.at_least(THUMBNAIL_PX)[0]), [0.5, 99.5])
        if brightest < DARK_LEVEL:
            return Hint.TOO_DARK
        return Hint.TOO_BRIGHT if darkest > BRIGHT_LEVEL else Hint.NO_HAND
