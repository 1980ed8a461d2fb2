"""Ways to cut a frame into a hand and a plain background, the likeliest first."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from palmgate.values import Image
from palmgate_plugins.roi.box import Points, inside
from palmgate_plugins.roi.scene import rim

LEAST_CONTRAST, LEAST_REDNESS = 6, 20
"""Grey levels between a hand and its background."""
LEAST_PLAINNESS = 3.9
"""The same, in standard deviations of the background. Splitting mere texture gives about 3."""
LEAST_JOINT_PLAINNESS = 3.7
"""Or in those of both together: a scanner's pegs shine in infrared, but a plain palm fills it."""


class Cut(NamedTuple):
    """One way to tell skin from the rest."""

    level: float
    """From the background's mean grey (0) to the hand's (1)."""
    bridged: bool = False
    """Whether thin dark lines are filled first, since a ring or a shadow can sever a finger."""


CUTS_OF_REDNESS = (Cut(0.5),)
CUTS_ON_DARK = (
    *(Cut(level, bridged) for bridged in (False, True) for level in (0.3, 0.5, 0.15)),
    Cut(0),
)
"""Against the dark, fingers fade at their edges. In a scanner they can be as dim as its pegs."""
CUTS_ON_LIGHT = (Cut(0.5), Cut(0.7), Cut(0.3))
"""Against the light, they cast shadows."""
BRIDGE = 0.025
"""The widest line that is filled, as a share of the frame's long side."""

DARK_BACKGROUND = 0.15
"""As a share of the brightest level."""
MOST_RIM = 0.7
"""What takes up more of the frame's edge than this is the background."""


def _contrasts(image: Image) -> Iterator[tuple[Image, tuple[Cut, ...], int]]:
    """Pictures in which skin may be the bright part, with their cuts and least contrast."""
    if image.ndim == 3:
        blue, _, red = cv2.split(image)
        # Redness ignores shadows. In a dark enclosure there are none, and it only adds noise.
        if np.median(rim(cv2.max(blue, red))) > DARK_BACKGROUND * red.max():
            yield cv2.subtract(red, blue), CUTS_OF_REDNESS, LEAST_REDNESS
    else:
        blue = red = image
    yield red, CUTS_ON_DARK, LEAST_CONTRAST
    yield cv2.bitwise_not(blue), CUTS_ON_LIGHT, LEAST_CONTRAST


def silhouettes(image: Image) -> Iterator[Image]:
    """Masks in which 1 may be the hand. Only its shape can tell which is right."""
    for side, cuts, least in _contrasts(image):
        smooth = cv2.GaussianBlur(side, (3, 3), 0)
        _, split = cv2.threshold(smooth, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
        (hand, shading), (background, spread) = _levels(smooth, split), _levels(smooth, 1 - split)
        share = cv2.mean(split)[0]
        joint = math.sqrt(share * shading**2 + (1 - share) * spread**2)
        needed = min(LEAST_PLAINNESS * spread, LEAST_JOINT_PLAINNESS * joint)
        if hand - background < max(least, needed):
            continue
        for cut in cuts:
            level = background + cut.level * (hand - background)
            _, mask = cv2.threshold(smooth, level, 1, cv2.THRESH_BINARY)
            if rim(mask).mean() <= MOST_RIM:
                yield _bridged(mask) if cut.bridged else mask


def _levels(image: Image, mask: Image) -> tuple[float, float]:
    """The mean and the standard deviation under the mask."""
    mean, spread = cv2.meanStdDev(image, mask=mask)
    return float(mean[0, 0]), float(spread[0, 0])


def _bridged(mask: Image) -> Image:
    side = 2 * round(BRIDGE * max(mask.shape) / 2) + 1
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))


def filled(mask: Image, points: Points, unseen: int = 0) -> float:
    """The share of the points that lie on the silhouette. Those beyond it count as `unseen`."""
    seen = points[inside(points, mask.shape)]
    solid = np.count_nonzero(mask[seen.imag.astype(int), seen.real.astype(int)])
    return float((solid + unseen * (points.size - seen.size)) / points.size)
