"""Real hands whose photos an attacker has got hold of."""

from dataclasses import dataclass

import cv2
import numpy as np

from palmgate.values import Sighting
from support import real_hands
from support.attacks import Loot

OTHER_POSE_DEGREES = 15


@dataclass(frozen=True)
class Victim:
    name: str
    enrolment: list
    loot: Loot
    """The two photos whose fingers differ most, the wider first."""
    landmarks: tuple
    """Those of the two photos before they were lined up."""

    @property
    def changes_pose(self):
        wide, narrow = map(fan_degrees, self.landmarks)
        return wide - narrow > OTHER_POSE_DEGREES


def fan_degrees(landmarks):
    """The angle between the index and the little finger."""
    index, little = (landmarks[[8, 20]] - landmarks[[5, 17]]) @ (1, 1j)
    return abs(np.angle(index / little, deg=True))


def victims(name, finder, count=None):
    """The hands of a data set that have landmarks in two photos."""
    for hand, roles in real_hands(name, count).items():
        seen = []
        for path in roles["enroll"] + roles["probe"]:
            photo = cv2.imread(str(path))
            sighting = finder.find(photo)
            if isinstance(sighting, Sighting) and sighting.landmarks is not None:
                seen.append((photo, sighting.landmarks))
        if len(seen) > 1:
            seen.sort(key=lambda each: fan_degrees(each[1]))
            photos, landmarks = zip(seen[-1], seen[0], strict=True)
            loot = Loot.lined_up(photos, landmarks)
            yield Victim(f"{name} {hand}", roles["enroll"], loot, landmarks)
