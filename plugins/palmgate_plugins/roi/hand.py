"""A hand's 21 landmarks, and what follows from them."""

from dataclasses import dataclass

import numpy as np

from palmgate.values import Trait
from palmgate_plugins.roi.box import Box, Points, inside

WRIST, INDEX_BASE, LITTLE_BASE = 0, 5, 17

PALM = [0, 5, 9, 13, 17]
"""The wrist and the four finger bases, which stay put when the fingers move."""
USUAL_PALM = np.array([0.33 + 1.92j, -0.62 + 0.30j, -0.19 + 0.12j, 0.23 + 0.12j, 0.66 + 0.26j])
"""Where they lie against the valley line, with the thumb on the left."""
PALM_WEIGHTS = np.array([0.3, 1, 1, 1, 1])
"""The wrist is the least certain: it is often out of view or under a sleeve."""

FINGER_ENDS = [7, 8, 11, 12, 15, 16, 19, 20]
"""The last joint and the tip of each finger."""
MOST_ENDS_OF_STUMPS = 2

STEADY = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
"""The landmarks around which the model was taught to be shown a hand."""

TRUSTED_PRESENCE = 0.92
"""Below this the model may be inventing the rest of a hand, around a finger or a scanned palm."""
PLAINLY_PALM, PLAINLY_BACK, SURELY_BACK = 0.45, -0.5, -0.72


@dataclass(frozen=True, eq=False)
class Hand:
    """What the landmark model saw."""

    points: Points
    presence: float
    """Its belief that this is a hand, from 0 to 1."""
    facing: float
    """From -1 for surely the back of the hand to 1 for surely the palm."""
    tracked: bool = False

    @property
    def line(self) -> Box:
        """Where its valley line should be."""
        return valley_line(self.points)

    def is_whole(self, shape: tuple[int, ...]) -> bool:
        """Whether all of it lies in a frame of this shape."""
        return bool(inside(self.points, shape).all())

    def shows_stumps(self, shape: tuple[int, ...]) -> bool:
        """Whether a frame of this shape cuts off so much of the fingers that they were guessed."""
        return bool(inside(self.points[FINGER_ENDS], shape).sum() <= MOST_ENDS_OF_STUMPS)

    def shows_other_side(self, trait: Trait, shape: tuple[int, ...]) -> bool:
        """Whether it plainly has the wrong side to the camera, in a frame of this shape."""
        if trait is Trait.KNUCKLE:
            return self.facing > PLAINLY_PALM
        # Without its thumb, the model often takes a palm for the back of the other hand.
        return self.facing < (PLAINLY_BACK if self.is_whole(shape) else SURELY_BACK)


def thumb_on_left(points: Points) -> bool:
    """Which side the thumb is on, seen with the fingers up."""
    index, little = points[[INDEX_BASE, LITTLE_BASE]] - points[WRIST]
    return bool((little * index.conjugate()).imag > 0)


def valley_line(points: Points) -> Box:
    """The valley line of the usual hand, laid over these landmarks by least squares."""
    usual = USUAL_PALM if thumb_on_left(points) else -USUAL_PALM.conj()
    weights = PALM_WEIGHTS / PALM_WEIGHTS.sum()
    offsets = usual - weights @ usual
    across = (weights * offsets.conj()) @ points[PALM] / (weights @ abs(offsets) ** 2)
    return Box(complex(weights @ (points[PALM] - across * usual)), complex(across))


def view_of(points: Points) -> Box:
    """The box in which the landmark model sees this hand best."""
    up = (points[5] + 2 * points[9] + points[13]) / 4 - points[WRIST]
    turn = np.exp(1j * np.angle(1j * up))
    upright = points[STEADY] / turn
    width, height = np.ptp(upright.real), np.ptp(upright.imag)
    centre = complex(upright.real.min() + width / 2, upright.imag.min() + 0.4 * height)
    return Box(complex(centre * turn), complex(2 * max(width, height) * turn))


def view_above(line: Box) -> Box:
    """The box in which to look for the hand that has this valley line."""
    return line.part(0.46j, 5.1)
