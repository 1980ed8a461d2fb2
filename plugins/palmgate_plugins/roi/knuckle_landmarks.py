"""The four middle joints on the back of a whole hand, by landmarks."""

from palmgate.plugin import Kind, Plugin, hookimpl
from palmgate.values import Hint, Sighting, Trait
from palmgate_plugins.roi.joints import joints
from palmgate_plugins.roi.knuckle_frame import knuckle_sighting
from palmgate_plugins.roi.model_finder import ModelFinder
from palmgate_plugins.roi.models import ModelOptions
from palmgate_plugins.roi.scene import Scene


class LandmarkKnuckleFinder(ModelFinder):
    """Finds the middle joint of each finger that is in view."""

    trait = Trait.KNUCKLE

    def _find(self, scene: Scene, previous: Sighting | None) -> Sighting | Hint | None:
        hand = self._search.find(scene, previous)
        return knuckle_sighting(scene, joints(scene, hand), hand) if hand else None


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the finder."""
    summary = "The four middle joints on the back of a whole hand, by hand landmarks"
    return Plugin(Kind.ROI, "knuckle-landmarks", summary, LandmarkKnuckleFinder, ModelOptions)
