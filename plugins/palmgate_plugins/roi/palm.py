"""The default palm finder: landmarks and valleys, each making up for the other."""

from palmgate.plugin import Kind, Plugin, hookimpl
from palmgate.values import Hint, Image, Sighting, Trait
from palmgate_plugins.roi.models import ModelOptions
from palmgate_plugins.roi.palm_frame import palm_sighting
from palmgate_plugins.roi.scene import Scene
from palmgate_plugins.roi.search import HandSearch
from palmgate_plugins.roi.valleys import valley_lines


class PalmFinder:
    """Finds a palm on any background, and in a scanner that shows no fingertips."""

    trait = Trait.PALM

    def __init__(self, options: ModelOptions) -> None:
        self._search = HandSearch(options.models)

    def prepare(self, download: bool) -> None:
        """Load the hand models."""
        self._search.prepare(download)

    def find(self, frame: Image, previous: Sighting | None = None) -> Sighting | Hint:
        """The palm in the frame."""
        scene = Scene(frame)
        if scene.blank:
            return scene.why_empty()
        hand = self._search.find(scene, previous)
        if hand:
            line = next(valley_lines(scene), None)
            agreed = line and line.distance(hand.line) < 0.3
            return palm_sighting(scene, line if line and agreed else hand.line, hand)
        line = next(filter(None, valley_lines(scene)), None)
        return palm_sighting(scene, line) if line else scene.why_empty()


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the finder."""
    summary = "The palm, by hand landmarks and finger valleys together"
    return Plugin(Kind.ROI, "palm", summary, PalmFinder, ModelOptions)
