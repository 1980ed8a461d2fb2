"""Where a crop has texture enough for a keypoint.

Enhancement stretches whatever is there, and a descriptor has unit length however faint its patch
was. So any two smooth surfaces would match on their rounding steps, and any two striped ones on
their stripes. Skin has fine detail in every direction: the structure tensor's smaller eigenvalue.
"""

import cv2
import numpy as np

from palmgate.values import Image

DETAIL_SIGMAS_PX = (1.0, 2.0)
WINDOW_PX = 25
FAINTEST_SLOPE = 0.075
"""Grey levels per px, in the weakest direction. Rounding to 8 bits alone makes up to about 0.06."""
LEAST_EVENNESS = 0.1
"""The slope in the weakest direction, as a share of that in the strongest."""


def textured(image: Image) -> Image:
    """For each pixel of a core that is not enhanced, whether a keypoint may lie there."""
    levels = image.astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(levels, (0, 0), sigma) for sigma in DETAIL_SIGMAS_PX)
    y, x = np.gradient(fine - coarse)
    xx, yy, xy = (cv2.blur(product, (WINDOW_PX, WINDOW_PX)) for product in (x * x, y * y, x * y))
    mean, spread = (xx + yy) / 2, np.sqrt(((xx - yy) / 2) ** 2 + xy**2)
    weakest, strongest = mean - spread, mean + spread
    return np.asarray((weakest > FAINTEST_SLOPE**2) & (weakest > LEAST_EVENNESS**2 * strongest))
