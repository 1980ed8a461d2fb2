"""The default palm finder: landmarks and valleys, each making up for the other.

Landmarks need no plain background and no gaps between the fingers. Valleys need no fingertips,
and are the steadier of the two. Where both see the same palm, the crop lies between them.
"""

import cmath
import math
from functools import cache
from itertools import chain

from palmgate.plugin import Kind, Plugin, hookimpl
from palmgate.posture import is_open
from palmgate.values import Hint, Sighting, Trait
from palmgate_plugins.roi.box import Box, as_pairs
from palmgate_plugins.roi.hand import FINGER_ENDS, PALM, TRUSTED_PRESENCE, Hand, view_above
from palmgate_plugins.roi.model_finder import ModelFinder
from palmgate_plugins.roi.models import ModelOptions
from palmgate_plugins.roi.palm_frame import carried_line, palm_sighting
from palmgate_plugins.roi.scene import Scene
from palmgate_plugins.roi.silhouette import filled
from palmgate_plugins.roi.valleys import Outline, outlines, surest

VALLEYS_SHARE = 0.6
AGREEMENT = 0.2
"""How far apart, in lengths of the valley line, the two may be before the valleys are ignored."""
AGREEMENT_ON_STUMPS = 0.12
"""The same, before the landmarks are ignored, where the fingers are out of view."""
LARGEST_PALM = 1.5
"""Valleys that are this many times as far apart as the landmarks say are of something else."""
CERTAIN_PRESENCE = 0.98
"""Below this, the landmarks are checked against the silhouette."""
PALM_ON_SKIN, ENDS_ON_SKIN = 0.5, 0.8
"""The shares of these joints that lie on the silhouette when the model sees a real hand."""
MOST_TURN_RAD = 0.4
"""Valleys that are turned further from the model's hand include the thumb's."""


class PalmFinder(ModelFinder):
    """Finds a palm on any background, and in a scanner that shows no fingertips."""

    trait = Trait.PALM

    def _find(self, scene: Scene, previous: Sighting | None) -> Sighting | Hint | None:
        tries = outlines(scene)
        likeliest = cache(lambda: next(tries, None))

        def guess() -> Box | None:
            outline = likeliest()
            return outline and view_above(outline.line)

        hand = self._search.find(scene, previous, guess)
        if previous and hand and hand.tracked:
            return palm_sighting(scene, carried_line(previous, hand), hand)
        outline = likeliest()
        if hand is None or hand.presence < CERTAIN_PRESENCE or _misjudged(hand, outline, scene):
            outline = surest(chain([outline], tries))
            if outline and (hand is None or _invented(hand, outline, scene)):
                return palm_sighting(scene, outline.line, skin=outline.mask)
        if hand is None or outline is None:
            return palm_sighting(scene, hand.line, hand) if hand else self._search.why_none(scene)
        gap = outline.line.distance(hand.line) / AGREEMENT
        # The share fades rather than stops, so that crops don't jump as the fingers close.
        line = hand.line.towards(outline.line, VALLEYS_SHARE * math.exp(-(gap**4)))
        return palm_sighting(scene, line, hand, outline.mask if gap < 1 else None)


def _invented(hand: Hand, outline: Outline, scene: Scene) -> bool:
    """Whether the model has made up fingers for the stumps that a scanner shows."""
    points = hand.points * outline.mask.shape[1] / scene.frame.shape[1]
    palm, ends = (filled(outline.mask, points[each], unseen=1) for each in (PALM, FINGER_ENDS))
    off_skin = palm > PALM_ON_SKIN and ends < ENDS_ON_SKIN
    overruled = outline.confirmed and _misjudged(hand, outline, scene)
    return hand.presence < TRUSTED_PRESENCE or off_skin or overruled


def _misjudged(hand: Hand, outline: Outline | None, scene: Scene) -> bool:
    """Whether the model, with only stumps to go by, has got the hand's shape or side wrong."""
    shape = scene.frame.shape
    if outline and not is_open(as_pairs(hand.points)):
        # A fist has no valleys, so these are stumps.
        return outline.confirmed and outline.line.width < LARGEST_PALM * hand.line.width
    if outline is None or not hand.shows_stumps(shape):
        return False
    same_way = abs(cmath.phase(outline.line.across / hand.line.across)) < MOST_TURN_RAD
    apart = outline.line.distance(hand.line) > AGREEMENT_ON_STUMPS
    return same_way and (apart or hand.shows_other_side(Trait.PALM, shape))


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the finder."""
    summary = "The palm, by hand landmarks and finger valleys together"
    return Plugin(Kind.ROI, "palm", summary, PalmFinder, ModelOptions)
