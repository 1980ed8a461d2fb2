"""The canonical frame of a knuckle: the middle joint's creases, with the fingertip to the right."""

from collections.abc import Mapping

from palmgate.values import Hint, Sighting, Trait
from palmgate_plugins.roi.box import Box, as_pairs
from palmgate_plugins.roi.cutting import cut
from palmgate_plugins.roi.hand import Hand
from palmgate_plugins.roi.scene import Scene

HEIGHT = 0.78
"""The core's height, in widths of the finger. It is twice as long."""
LEAST_HEIGHT_PX = 24
LEAST_IN_VIEW = 0.85


def knuckle_core(centre: complex, along: complex) -> Box:
    """The core on a joint. `along` points to the fingertip, and is one finger width long."""
    return Box(centre, 2 * HEIGHT * along, aspect=0.5)


def knuckle_sighting(
    scene: Scene, cores: Mapping[str, Box], hand: Hand | None = None
) -> Sighting | Hint:
    """Those of the knuckles that can be used, or why none can."""
    shape = scene.frame.shape
    if hand and hand.shows_other_side(Trait.KNUCKLE, shape):
        return Hint.WRONG_SIDE
    cores = {p: core for p, core in cores.items() if core.covered(shape).mean() >= LEAST_IN_VIEW}
    if not cores:
        return Hint.OUT_OF_VIEW
    # The largest decides, so that the little finger does not come and go with the distance.
    if max(core.width * core.aspect for core in cores.values()) < LEAST_HEIGHT_PX:
        return Hint.TOO_FAR
    crops = tuple(cut(scene.frame, core, Trait.KNUCKLE, part) for part, core in cores.items())
    corners = tuple(core.corners for core in cores.values())
    if hand is None:
        return Sighting(crops, corners)
    return Sighting(crops, corners, as_pairs(hand.points), hand.tracked)
