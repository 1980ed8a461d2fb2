"""What the finders that use the hand models share."""

from abc import ABC, abstractmethod

from palmgate.values import Hint, Image, Sighting, Trait
from palmgate_plugins.roi.models import ModelOptions
from palmgate_plugins.roi.scene import Scene
from palmgate_plugins.roi.search import HandSearch


class ModelFinder(ABC):
    """A finder that needs the hand models, and loads them when first used."""

    trait: Trait

    def __init__(self, options: ModelOptions) -> None:
        self._search = HandSearch(options.models, self.trait)

    def prepare(self, download: bool) -> None:
        """Load the hand models now."""
        self._search.prepare(download)

    def find(self, frame: Image, previous: Sighting | None = None) -> Sighting | Hint:
        """Find the hand, following it from the previous frame where that is possible."""
        scene = Scene(frame)
        return (None if scene.blank else self._find(scene, previous)) or scene.why_empty()

    @abstractmethod
    def _find(self, scene: Scene, previous: Sighting | None) -> Sighting | Hint | None:
        """None if there is no hand."""
