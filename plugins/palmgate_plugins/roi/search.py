"""Finding a hand with the two models, in as few passes as the frame allows."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from palmgate.values import Sighting
from palmgate_plugins.roi import models
from palmgate_plugins.roi.box import Box, as_points
from palmgate_plugins.roi.hand import Hand, valley_line, view_of
from palmgate_plugins.roi.networks import Detector, Landmarker
from palmgate_plugins.roi.scene import Scene

PADDING = 1.4
"""The detector's view over the frame's long side. It misses a hand that fills its view."""
OTHER_VIEWS = (1.0, 2.0j, -1.4, -0.7j)
"""The sizes and turns of further views, for a frame that may hold a hand."""
FAINT_BELIEF = 0.2
"""Below this, the detector's first look settles that there is no hand."""
SURE_PRESENCE = 0.9
LEAST_PRESENCE = 0.6
SETTLED = 0.06
"""A hand that is this near, in view widths, to where it was looked for needs no second look."""
MOST_PASSES = 4
LONGEST_STEP = 1.0
"""How far a followed hand may move between frames, in lengths of its valley line."""


class HandSearch:
    """The two models, loaded when first needed."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._loaded: tuple[Detector, Landmarker] | None = None

    def prepare(self, download: bool) -> tuple[Detector, Landmarker]:
        """Load the models, unless they are loaded."""
        if self._loaded is None:
            detector, landmarker = models.load(self._folder, download)
            self._loaded = Detector(detector), Landmarker(landmarker)
        return self._loaded

    def find(self, scene: Scene, previous: Sighting | None) -> Hand | None:
        """The hand of the previous sighting if it can be followed, or else the clearest one."""
        if previous is not None and previous.landmarks is not None:
            before = as_points(previous.landmarks)
            hand = self.look(scene, view_of(before), settled=2 * SETTLED)
            if hand and valley_line(before).distance(hand.line) < LONGEST_STEP:
                return replace(hand, tracked=True)
        hands = []
        for view in self._candidates(scene):
            if hand := self.look(scene, view):
                if hand.presence >= SURE_PRESENCE:
                    return hand
                hands.append(hand)
        return max(hands, key=lambda hand: hand.presence, default=None)

    def look(self, scene: Scene, view: Box, settled: float = SETTLED) -> Hand | None:
        """The hand that stands roughly upright in the view."""
        _, landmarker = self.prepare(download=True)
        for _ in range(MOST_PASSES):
            hand = landmarker.read(scene, view)
            if hand.presence < LEAST_PRESENCE or np.ptp(hand.points.real) < 1:
                return None
            view, before = view_of(hand.points), view
            if before.distance(view) < settled:
                return hand
        return None

    def _candidates(self, scene: Scene) -> Iterator[Box]:
        detector, _ = self.prepare(download=True)
        rows, columns = scene.frame.shape[:2]
        whole = Box(complex(columns - 1, rows - 1) / 2, max(rows, columns))
        first = detector.detect(scene, whole.part(0, PADDING), FAINT_BELIEF)
        yield from (view for _, view in first[:2])
        for turn in OTHER_VIEWS if first else ():
            yield from (view for _, view in detector.detect(scene, whole.part(0, turn), 0.4)[:1])
