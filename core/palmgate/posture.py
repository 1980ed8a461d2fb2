"""How open a hand is, by its landmarks."""

import numpy as np

from palmgate.values import Floats, Frame, Sighting

OPEN = 1.55
"""The openness above which the fingers are clear of the palm. A fist has 0.8, a flat hand 1.8."""

_WRIST, _BASES, _TIPS = 0, [5, 9, 13, 17], [8, 12, 16, 20]


def openness(landmarks: Floats) -> float:
    """How many times as far from the wrist the fingertips are as the fingers' bases, on average."""
    reach = np.linalg.norm(landmarks - landmarks[_WRIST], axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.mean(reach[_TIPS] / reach[_BASES]))


def is_open(landmarks: Floats) -> bool:
    """Whether the hand is open enough to show its whole palm."""
    return openness(landmarks) > OPEN


def fingertips_in_view(sighting: Sighting, frame: Frame) -> bool:
    """False only if the landmarks put a fingertip beyond the frame."""
    if sighting.landmarks is None:
        return True
    tips = sighting.landmarks[_TIPS, :2]
    return bool(((tips >= 0) & (tips < frame.image.shape[1::-1])).all())
