"""The default knuckle finder: the back of a whole hand, or else one finger in close-up."""

from palmgate.plugin import Kind, Plugin, hookimpl
from palmgate.values import Hint, Sighting, Trait
from palmgate_plugins.roi.finger import close_up
from palmgate_plugins.roi.hand import TRUSTED_PRESENCE
from palmgate_plugins.roi.joints import joints
from palmgate_plugins.roi.knuckle_frame import knuckle_sighting
from palmgate_plugins.roi.model_finder import ModelFinder
from palmgate_plugins.roi.models import ModelOptions
from palmgate_plugins.roi.scene import Scene


class KnuckleFinder(ModelFinder):
    """Finds the middle joints of a hand, or of the one finger that fills the frame."""

    trait = Trait.KNUCKLE

    def _find(self, scene: Scene, previous: Sighting | None) -> Sighting | Hint | None:
        hand = self._search.find(scene, previous)
        if (hand is None or hand.presence < TRUSTED_PRESENCE) and (core := close_up(scene)):
            return knuckle_sighting(scene, {"finger": core})
        return knuckle_sighting(scene, joints(scene, hand), hand) if hand else None


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the finder."""
    summary = "The knuckles of a whole hand, or of one finger in close-up"
    return Plugin(Kind.ROI, "knuckle", summary, KnuckleFinder, ModelOptions)
