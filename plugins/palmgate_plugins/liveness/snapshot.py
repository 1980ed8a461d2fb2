"""What the check keeps of a frame: a small upright picture of the hand, and its skin."""

from functools import cached_property

import cv2
import numpy as np

from palmgate.posture import is_open, openness
from palmgate.values import Crop, Floats, Image, grey, resized
from palmgate_plugins.liveness.likeness import Skin

SIDE_PX = 88
PALM_PX = 32
"""From the wrist to the fingers' bases. A finger is then about 7 px wide."""
MIDDLE_PX = 44 + 46j
"""Where the fingers' bases lie. Places are complex, x + yj."""
BASES = [5, 9, 13, 17]
PALM = [0, 1, 2, *BASES]
DIGITS = np.arange(1, 21).reshape(5, 4)
LEAST_PALM_PX = 16
"""In the frame."""
OVERSAMPLING = 2
COARSE_SIGMAS_PX, FINE_SIGMAS_PX = (2.2, 5.0), (1.0, 3.0)
DERIVATIVES = ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2))
"""Each band comes with these: the first two tell how it shifts, and the rest how it blurs."""


class Snapshot:
    """One frame's hand. Little is worked out until a gesture calls for it."""

    def __init__(
        self, frame: Image, landmarks: Floats, crops: tuple[Crop, ...], seconds: float
    ) -> None:
        points = landmarks @ np.array([1, 1j])
        step = 1j * (points[BASES].mean() - points[0]) / PALM_PX
        origin = points[BASES].mean() - step * MIDDLE_PX
        self.seconds = seconds
        self.joints: Floats = (points - origin) / step
        self.openness, self.is_open = openness(landmarks), is_open(landmarks)
        self.skin = Skin(crops)
        self._picture = _cut(frame, origin, step)

    @cached_property
    def coarse(self) -> Floats:
        """The picture's shapes, for a first alignment."""
        return self._band(*COARSE_SIGMAS_PX)

    @cached_property
    def fine(self) -> Floats:
        """The picture's edges and main creases, without its lighting."""
        return self._band(*FINE_SIGMAS_PX)

    def _band(self, least_px: float, most_px: float) -> Floats:
        picture = self._picture.astype(np.float32)
        sharp, soft = (cv2.GaussianBlur(picture, (0, 0), sigma) for sigma in (least_px, most_px))
        band = sharp - soft
        slopes = (cv2.Sobel(band, -1, x, y, scale=2 ** (x + y) / 16) for x, y in DERIVATIVES)
        return np.array([band, *slopes])


def is_hand(landmarks: Floats) -> bool:
    """Whether a snapshot can be taken by these landmarks."""
    if not np.isfinite(landmarks).all():
        return False
    return bool(np.linalg.norm(landmarks[BASES].mean(axis=0) - landmarks[0]) >= LEAST_PALM_PX)


def _cut(frame: Image, origin: complex, step: complex) -> Image:
    step /= OVERSAMPLING
    origin -= step * (1 + 1j) * (OVERSAMPLING - 1) / 2
    move = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    size, flags = (OVERSAMPLING * SIDE_PX,) * 2, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    large = cv2.warpAffine(frame, move, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return resized(grey(large), SIDE_PX, SIDE_PX)
