"""The middle joints of the four fingers: placed by landmarks, centred between their edges."""

import cv2
import numpy as np

from palmgate.values import grey
from palmgate_plugins.roi.box import Box
from palmgate_plugins.roi.hand import Hand
from palmgate_plugins.roi.knuckle_frame import knuckle_core
from palmgate_plugins.roi.scene import Scene

FINGERS = {"index": (5, 0.97), "middle": (9, 1.0), "ring": (13, 0.94), "little": (17, 0.83)}
"""Each finger's first landmark, and its width against the middle finger's."""
MIDDLE_WIDTH = 0.43
"""In lengths of the valley line."""

FINGER_PX = 24
"""The width at which a finger's edges are looked for."""
OFFSET_SPREAD, WIDTH_SPREAD = 0.35, 0.25
"""How far the landmarks may be out, in widths of the finger."""
MEASURED_SHARE = 0.7
"""How much the fingers' measured widths count against the size that the landmarks give."""


def joints(scene: Scene, hand: Hand) -> dict[str, Box]:
    """The core of each finger's middle joint."""
    guesses, fingers = {}, {}
    for part, (first, share) in FINGERS.items():
        base, joint, next_joint = hand.points[first : first + 3]
        direction = np.exp(1j * np.angle(next_joint - base))
        guesses[part] = share * MIDDLE_WIDTH * hand.line.width
        fingers[part] = _between_edges(scene, Box(joint, guesses[part] * direction))
    # One scale for the whole hand: a ring or a shadow can hide the edges of any one finger.
    scale = np.median([fingers[part].width / guesses[part] for part in FINGERS]) ** MEASURED_SHARE
    return {
        part: knuckle_core(box.centre, box.across / box.width * guesses[part] * scale)
        for part, box in fingers.items()
    }


def _between_edges(scene: Scene, finger: Box) -> Box:
    """The square on the finger that reaches from one of its edges to the other."""
    places = (np.arange(2 * FINGER_PX) + 0.5) / FINGER_PX - 1
    upper, lower = places[:FINGER_PX, None], places[None, FINGER_PX:]
    offsets, widths = (upper + lower) / 2, lower - upper
    likely = np.exp(-((offsets / OFFSET_SPREAD) ** 2 + ((widths - 1) / WIDTH_SPREAD) ** 2) / 2)
    view = grey(scene.sample(finger.part(0, 2), 2 * FINGER_PX, cv2.BORDER_REPLICATE))
    slopes = cv2.Sobel(np.log(view + np.float32(8)), cv2.CV_32F, 0, 1)
    # The root favours an edge that runs the whole length over a short, strong one.
    edges = np.sqrt(abs(slopes)).mean(axis=1) + 1e-3
    fit = (edges[:FINGER_PX, None] + edges[None, FINGER_PX:]) * likely
    return finger.part(1j * offsets.flat[fit.argmax()], widths.flat[fit.argmax()])
