"""The canonical frame of a palm, which hangs from the line between the outer finger valleys."""

from palmgate.values import Hint, Image, Sighting, Trait
from palmgate_plugins.roi.box import Box, as_pairs, as_points
from palmgate_plugins.roi.cutting import cut
from palmgate_plugins.roi.hand import Hand, valley_line
from palmgate_plugins.roi.scene import Scene

SIDE = 1.25
"""The core's side, in lengths of the valley line."""
DROP = 0.7
"""From the valley line down to the core's centre."""
LEAST_SIDE_PX = 56
LEAST_IN_VIEW = 0.7
NEAR_SIDE = 0.5
"""In short sides of the frame. A hand with a larger core does not fit, even in the middle."""


def palm_sighting(
    scene: Scene, line: Box, hand: Hand | None = None, skin: Image | None = None
) -> Sighting | Hint:
    """The palm below a valley line, or why it can't be used."""
    core = line.part(1j * DROP, SIDE)
    if hint := _fault(core, hand, scene.frame.shape):
        return hint
    crop = cut(scene.frame, core, Trait.PALM, skin=skin)
    if hand is None:
        return Sighting((crop,), (core.corners,))
    return Sighting((crop,), (core.corners,), as_pairs(hand.points), hand.tracked)


def _fault(core: Box, hand: Hand | None, shape: tuple[int, ...]) -> Hint | None:
    if core.width < LEAST_SIDE_PX:
        return Hint.TOO_FAR
    near = core.width > NEAR_SIDE * min(shape[:2])
    if hand and hand.shows_other_side(Trait.PALM, shape):
        return Hint.TOO_NEAR if near and not hand.is_whole(shape) else Hint.WRONG_SIDE
    if core.covered(shape).mean() < LEAST_IN_VIEW:
        return Hint.TOO_NEAR if near else Hint.OUT_OF_VIEW
    return None


def carried_line(previous: Sighting, hand: Hand) -> Box:
    """The previous sighting's valley line, moved as the landmarks have moved."""
    if previous.landmarks is None or not previous.corners:
        return hand.line
    before, corners = valley_line(as_points(previous.landmarks)), as_points(previous.corners[0])
    across = (corners[1] - corners[0]) / SIDE
    return hand.line.part(before.local(corners.mean() - 1j * DROP * across), across / before.across)
