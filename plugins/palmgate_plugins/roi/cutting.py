"""Cutting a crop, with whatever is not skin painted over.

The edge of a frame or of a scanner's window is a stronger line than any crease, and every
stranger would share it. So what lies beyond is filled with the smooth shade of the skin nearby.
"""

from dataclasses import replace

import cv2
import numpy as np

from palmgate.values import MARGIN, Crop, Floats, Image, Trait, resized
from palmgate_plugins.roi.box import Box

SHRINK = 4
"""The shade is worked out on a crop that is this many times smaller."""
SHADE_SIGMAS_PX = (1.5, 5.0, 20.0)


def cut(frame: Image, core: Box, trait: Trait, part: str = "", skin: Image | None = None) -> Crop:
    """The crop around a core. `skin` is a mask of the whole frame, at any size."""
    crop = Crop.cut(frame, core.corners, trait, part)
    whole = core.part(0, 1 + 2 * MARGIN)
    rows, columns = crop.image.shape
    width = columns // SHRINK
    known = whole.covered(frame.shape, width)
    if skin is not None:
        known &= _solid(whole.scaled(skin.shape[1] / frame.shape[1]).sample(skin, width))
    if known.all() or not known.any():
        return crop
    weight = cv2.erode(known.astype(np.float32), np.ones((3, 3), np.uint8))
    shade = _spread(resized(crop.image, width, rows // SHRINK).astype(np.float32), weight)
    kept = cv2.resize(cv2.blur(weight, (3, 3)) * weight, (columns, rows))
    painted = cv2.resize(cv2.convertScaleAbs(shade), (columns, rows))
    return replace(crop, image=cv2.blendLinear(crop.image, painted, kept, 1 - kept))


def _solid(mask: Image) -> Image:
    """The mask without the slits and holes that dark creases leave in it."""
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    contours, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return np.asarray(cv2.drawContours(closed, contours, -1, 1, cv2.FILLED) > 0)


def _spread(levels: Floats, weight: Floats) -> Floats:
    """A weighted mean of the known levels around each pixel, over as small an area as will do."""
    both = np.dstack([levels * weight, weight])
    total = 1e-6 * both.mean(axis=(0, 1)) + np.float32(1e-12)
    for step, sigma in enumerate(SHADE_SIGMAS_PX):
        size = 2 * round(sigma) + 1
        total = total + 0.02**step * cv2.blur(cv2.blur(both, (size, size)), (size, size))
    return np.asarray(total[..., 0] / total[..., 1])
