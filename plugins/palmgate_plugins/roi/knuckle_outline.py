"""The middle joint of one finger in close-up, by its outline and creases: no model."""

from palmgate.plugin import Kind, Options, Plugin, hookimpl
from palmgate.values import Hint, Image, Sighting, Trait
from palmgate_plugins.roi.finger import close_up
from palmgate_plugins.roi.knuckle_frame import knuckle_sighting
from palmgate_plugins.roi.scene import Scene


class OutlineKnuckleFinder:
    """Finds the knuckle of a single finger on a plain background."""

    trait = Trait.KNUCKLE

    def __init__(self, options: Options) -> None:
        pass

    def find(self, frame: Image, previous: Sighting | None = None) -> Sighting | Hint:
        """Find the knuckle. Each frame stands alone."""
        scene = Scene(frame)
        core = None if scene.blank else close_up(scene)
        return knuckle_sighting(scene, {"finger": core}) if core else scene.why_empty()


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the finder."""
    summary = "The middle joint of one finger in close-up, by its outline and creases; no model"
    return Plugin(Kind.ROI, "knuckle-outline", summary, OutlineKnuckleFinder)
