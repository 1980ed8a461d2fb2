"""Ways to cut a frame into a hand and a plain background, the likeliest first."""

from collections.abc import Iterator

import cv2
import numpy as np

from palmgate.values import Image
from palmgate_plugins.roi.box import Points, inside

LEAST_CONTRAST, LEAST_REDNESS = 6, 20
"""Grey levels between a hand and its background."""
LEAST_PLAINNESS = 3.9
"""The same, in standard deviations of the background. Splitting mere texture gives about 3."""

LEVELS_OF_REDNESS = (0.5,)
LEVELS_ON_DARK = (0.3, 0.5, 0.15)
LEVELS_ON_LIGHT = (0.5, 0.7, 0.3)
"""Where to cut, from the background's grey (0) to the hand's (1).

Against the dark, fingers fade at their edges. Against the light, they cast shadows.
"""

DARK_BACKGROUND = 0.15
"""As a share of the brightest level."""
MOST_RIM = 0.7
"""What takes up more of the frame's edge than this is the background."""


def _rim(image: Image) -> Image:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def _contrasts(image: Image) -> Iterator[tuple[Image, tuple[float, ...], int]]:
    """Pictures in which skin may be the bright part, with their levels and least contrast."""
    if image.ndim == 3:
        blue, _, red = cv2.split(image)
        # Redness ignores shadows. In a dark enclosure there are none, and it only adds noise.
        if np.median(_rim(cv2.max(blue, red))) > DARK_BACKGROUND * red.max():
            yield cv2.subtract(red, blue), LEVELS_OF_REDNESS, LEAST_REDNESS
    else:
        blue = red = image
    yield red, LEVELS_ON_DARK, LEAST_CONTRAST
    yield cv2.bitwise_not(blue), LEVELS_ON_LIGHT, LEAST_CONTRAST


def silhouettes(image: Image) -> Iterator[Image]:
    """Masks in which 1 may be the hand. Only its shape can tell which is right."""
    for side, levels, least in _contrasts(image):
        smooth = cv2.GaussianBlur(side, (3, 3), 0)
        _, split = cv2.threshold(smooth, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
        hand = cv2.mean(smooth, split)[0]
        background, spread = (float(each[0, 0]) for each in cv2.meanStdDev(smooth, mask=1 - split))
        if hand - background < max(least, LEAST_PLAINNESS * spread):
            continue
        for level in levels:
            cut = background + level * (hand - background)
            _, mask = cv2.threshold(smooth, cut, 1, cv2.THRESH_BINARY)
            if _rim(mask).mean() <= MOST_RIM:
                yield mask


def filled(mask: Image, points: Points, unseen: int = 0) -> float:
    """The share of the points that lie on the silhouette. Those beyond it count as `unseen`."""
    seen = points[inside(points, mask.shape)]
    solid = np.count_nonzero(mask[seen.imag.astype(int), seen.real.astype(int)])
    return float((solid + unseen * (points.size - seen.size)) / points.size)
