"""The palm by hand landmarks: any background, any angle, fingers together or apart."""

from palmgate.plugin import Kind, Plugin, hookimpl
from palmgate.values import Hint, Sighting, Trait
from palmgate_plugins.roi.model_finder import ModelFinder
from palmgate_plugins.roi.models import ModelOptions
from palmgate_plugins.roi.palm_frame import palm_sighting
from palmgate_plugins.roi.scene import Scene


class LandmarkPalmFinder(ModelFinder):
    """Finds the palm of a whole hand."""

    trait = Trait.PALM

    def _find(self, scene: Scene, previous: Sighting | None) -> Sighting | Hint | None:
        hand = self._search.find(scene, previous)
        return palm_sighting(scene, hand.line, hand) if hand else self._search.why_none(scene)


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the finder."""
    summary = "The palm of a whole hand on any background, by hand landmarks"
    return Plugin(Kind.ROI, "palm-landmarks", summary, LandmarkPalmFinder, ModelOptions)
