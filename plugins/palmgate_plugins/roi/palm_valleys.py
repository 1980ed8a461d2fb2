"""The palm by finger valleys alone: no model, for an enclosure or a scanner."""

from palmgate.plugin import Kind, Options, Plugin, hookimpl
from palmgate.values import Hint, Image, Sighting, Trait
from palmgate_plugins.roi.palm_frame import palm_sighting
from palmgate_plugins.roi.scene import Scene
from palmgate_plugins.roi.valleys import outlines, surest


class ValleyPalmFinder:
    """Finds the palm of spread fingers on a plain background. It can't tell palm from back."""

    trait = Trait.PALM

    def __init__(self, options: Options) -> None:
        pass

    def find(self, frame: Image, previous: Sighting | None = None) -> Sighting | Hint:
        """Find the palm. Each frame stands alone."""
        scene = Scene(frame)
        outline = None if scene.blank else surest(outlines(scene))
        if outline is None:
            return scene.why_empty()
        return palm_sighting(scene, outline.line, skin=outline.mask)


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the finder."""
    summary = "The palm on a plain background, by the valleys between spread fingers; no model"
    return Plugin(Kind.ROI, "palm-valleys", summary, ValleyPalmFinder)
