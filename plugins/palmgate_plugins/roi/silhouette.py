"""Ways to cut a frame into a hand and a plain background, the likeliest first."""

from collections.abc import Iterator

import cv2
import numpy as np

from palmgate.values import Image

LEAST_CONTRAST = 6
"""Grey levels between a hand and its background."""

LEVELS = (0.3, 0.5, 0.15)
"""Where to cut, from the background's grey (0) to the hand's (1). Fingers fade at their edges."""


def silhouettes(image: Image) -> Iterator[Image]:
    """Masks in which 1 may be the hand. Only its shape can tell which is right."""
    channels = cv2.split(image)
    # Skin is reddish: brightest in red against the dark, and darkest in blue against the light.
    sides = [channels[-1], cv2.bitwise_not(channels[0])]
    rim = np.concatenate([sides[0][0], sides[0][-1], sides[0][:, 0], sides[0][:, -1]])
    if np.median(rim) > sides[0].mean() and np.median(rim) > 0.8 * sides[0].max():
        sides.reverse()
    for side in sides:
        smooth = cv2.GaussianBlur(side, (3, 3), 0)
        _, split = cv2.threshold(smooth, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
        hand, background = cv2.mean(smooth, split)[0], cv2.mean(smooth, 1 - split)[0]
        if hand - background >= LEAST_CONTRAST:
            for level in LEVELS:
                cut = background + level * (hand - background)
                yield cv2.threshold(smooth, cut, 1, cv2.THRESH_BINARY)[1]
