"""The canonical frame of a palm, which hangs from the line between the outer finger valleys."""

from palmgate.values import Crop, Hint, Sighting, Trait
from palmgate_plugins.roi.box import Box, as_pairs
from palmgate_plugins.roi.hand import Hand
from palmgate_plugins.roi.scene import Scene

SIDE = 1.25
"""The core's side, in lengths of the valley line."""
DROP = 0.78
"""From the valley line down to the core's centre."""
LEAST_SIDE_PX = 56
LEAST_IN_VIEW = 0.55
SURELY_BACK = -0.3


def palm_sighting(scene: Scene, line: Box, hand: Hand | None = None) -> Sighting | Hint:
    """The palm below a valley line, or why it can't be used."""
    core = line.part(1j * DROP, SIDE)
    if hand and hand.facing < SURELY_BACK:
        return Hint.WRONG_SIDE
    if core.share_inside(scene.frame) < LEAST_IN_VIEW:
        return Hint.OUT_OF_VIEW
    if core.width < LEAST_SIDE_PX:
        return Hint.TOO_FAR
    crop = Crop.cut(scene.frame, core.corners, Trait.PALM)
    if hand is None:
        return Sighting((crop,), (core.corners,))
    return Sighting((crop,), (core.corners,), as_pairs(hand.points), hand.tracked)
