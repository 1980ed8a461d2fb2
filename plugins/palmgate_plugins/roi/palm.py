"""The default palm finder: landmarks and valleys, each making up for the other.

Landmarks need no plain background and no gaps between the fingers. Valleys need no fingertips,
and are the steadier of the two. Where both see the same palm, the crop lies between them.
"""

import math

from palmgate.plugin import Kind, Plugin, hookimpl
from palmgate.values import Hint, Sighting, Trait
from palmgate_plugins.roi.hand import TRUSTED_PRESENCE, Hand, view_above
from palmgate_plugins.roi.model_finder import ModelFinder
from palmgate_plugins.roi.models import ModelOptions
from palmgate_plugins.roi.palm_frame import palm_sighting
from palmgate_plugins.roi.scene import Scene
from palmgate_plugins.roi.silhouette import filled
from palmgate_plugins.roi.valleys import Outline, outlines

VALLEYS_SHARE = 0.6
AGREEMENT = 0.2
"""How far apart, in lengths of the valley line, the two may be before the valleys are ignored."""
CERTAIN_PRESENCE = 0.98
FINGER_ENDS = [7, 8, 11, 12, 15, 16, 19, 20]


class PalmFinder(ModelFinder):
    """Finds a palm on any background, and in a scanner that shows no fingertips."""

    trait = Trait.PALM

    def _find(self, scene: Scene, previous: Sighting | None) -> Sighting | Hint | None:
        tries = outlines(scene)
        outline = next(tries, None)
        hand = self._search.find(scene, previous, outline and view_above(outline.line))
        if hand is None or hand.presence < CERTAIN_PRESENCE:
            outline = outline or next(filter(None, tries), None)
            if outline and (hand is None or _invented(hand, outline, scene)):
                return palm_sighting(scene, outline.line, skin=outline.mask)
        if hand is None or outline is None:
            return hand and palm_sighting(scene, hand.line, hand)
        gap = outline.line.distance(hand.line) / AGREEMENT
        # The share fades rather than stops, so that crops don't jump as the fingers close.
        line = hand.line.towards(outline.line, VALLEYS_SHARE * math.exp(-(gap**4)))
        return palm_sighting(scene, line, hand, outline.mask if gap < 1 else None)


def _invented(hand: Hand, outline: Outline, scene: Scene) -> bool:
    """Whether the model has made up fingers for the stumps that a scanner shows."""
    ends = hand.points[FINGER_ENDS] * outline.mask.shape[1] / scene.frame.shape[1]
    return hand.presence < TRUSTED_PRESENCE or filled(outline.mask, ends, unseen=1) < 0.8


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the finder."""
    summary = "The palm, by hand landmarks and finger valleys together"
    return Plugin(Kind.ROI, "palm", summary, PalmFinder, ModelOptions)
