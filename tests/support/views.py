"""Frames of a hand as other cameras and scanners would give them.

Each change returns the new frame, and the 2x3 map from the old one to it.
"""

import cv2
import numpy as np

from palmgate.evaluation.conditions import WEBCAM_SCALE, Condition
from palmgate.values import Frame
from support.clutter import cut_out
from support.finders import box, finder, moved, rescaled

STILL = np.eye(2, 3)


def _levels(values):
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def _noisy(values, sigma):
    return _levels(values + np.random.default_rng(values.size).normal(0, sigma, values.shape))


def _vignetted(frame):
    y, x = np.mgrid[-1 : 1 : frame.shape[0] * 1j, -1 : 1 : frame.shape[1] * 1j]
    return _levels(frame * (1 - (x**2 + y**2) / 4)), STILL


def _turned(frame):
    """With dark corners: the top of a scan is skin, which `moved` would take for background."""
    _, move = moved(frame, 12)
    return cv2.warpAffine(frame, move, frame.shape[::-1], borderValue=int(frame.min())), move


OTHER_SCANNERS = {
    "gamma 0.6": lambda frame: (_levels(255 * (frame / 255) ** 0.6), STILL),
    "gamma 1.6": lambda frame: (_levels(255 * (frame / 255) ** 1.6), STILL),
    "faint": lambda frame: (_levels(0.35 * frame + 70), STILL),
    "vignetted": _vignetted,
    "noisy": lambda frame: (_noisy(frame, 6), STILL),
    "smaller": lambda frame: rescaled(frame, 0.6),
    "larger": lambda frame: rescaled(frame, 1.7),
    "mirrored": lambda frame: (frame.T.copy(), STILL[::-1]),
    "turned": _turned,
    "cropped": lambda frame: (frame[12:-12, 12:-40].copy(), STILL - [[0, 0, 12], [0, 0, 12]]),
}
"""Changes to a grey frame."""


def _spoilt(condition, image):
    (frame,) = condition.spoil([Frame(image)], False, finder("palm-valleys"))
    return frame.image


def through_a_poor_camera(frame):
    return _spoilt(Condition.WEBCAM, frame), WEBCAM_SCALE * STILL


def grimy(frame):
    return _spoilt(Condition.DIRTY, frame), STILL


def backlit(frame, light=0.1, mask=None):
    """The hand in this share of its light and some glare, before a brightened background."""
    cover = cv2.GaussianBlur((cut_out(frame) if mask is None else mask) / 255, (0, 0), 1.5)
    cover, behind = (cover, 235) if frame.ndim == 2 else (cover[..., None], 130 + frame / 2)
    return _noisy(cover * (light * frame + 12) + (1 - cover) * behind, 2), STILL


def at_size(frame, sighting, core_px):
    """A 640x480 frame with the palm in its middle, and its core this wide."""
    core = box(sighting.corners[0])
    sized, move = rescaled(frame, core_px / core.width)
    shift = complex(320, 240) - core.place(-0.15j) * core_px / core.width
    offset = np.array([[0, 0, shift.real], [0, 0, shift.imag]])
    behind = np.median(frame[:8], axis=(0, 1)).tolist()
    return cv2.warpAffine(sized, STILL + offset, (640, 480), borderValue=behind), move + offset
