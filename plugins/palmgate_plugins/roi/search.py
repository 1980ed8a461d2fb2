"""Finding a hand with the two models, in as few passes as the frame allows."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from palmgate.values import Sighting, Trait
from palmgate_plugins.roi import models
from palmgate_plugins.roi.box import Box, as_points
from palmgate_plugins.roi.hand import Hand, thumb_on_left, valley_line, view_of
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
SURE_FACING = 0.85
SETTLED = 0.06
"""A hand that is this near, in view widths, to where it was looked for needs no second look."""
MOST_PASSES = 4
LONGEST_STEP = 1.0
"""How far a followed hand may move between frames, in lengths of its valley line."""


class HandSearch:
    """The two models, loaded when first needed."""

    def __init__(self, folder: Path | None, trait: Trait) -> None:
        self._wanted = 1 if trait is Trait.PALM else -1
        self._folder = folder
        self._loaded: tuple[Detector, Landmarker] | None = None

    def prepare(self, download: bool) -> tuple[Detector, Landmarker]:
        """Load the models, unless they are loaded."""
        if self._loaded is None:
            detector, landmarker = models.load(self._folder, download)
            self._loaded = Detector(detector), Landmarker(landmarker)
        return self._loaded

    def find(
        self, scene: Scene, previous: Sighting | None, guess: Box | None = None
    ) -> Hand | None:
        """The hand of the previous sighting if it can be followed, or else the clearest one.

        `guess` is a view to try if the detector's first look finds nothing.
        """
        hand = self._follow(scene, previous) or self._search(scene, guess)
        if hand is None or abs(hand.facing) > SURE_FACING or self._wanted * hand.facing > 0.3:
            return hand
        others = self.prepare(download=True)[1].facings(scene, view_of(hand.points))
        return replace(hand, facing=float(np.mean([hand.facing, *others])))

    def _follow(self, scene: Scene, previous: Sighting | None) -> Hand | None:
        if previous is None or previous.landmarks is None:
            return None
        before = as_points(previous.landmarks)
        hand = self._look(scene, view_of(before), settled=2 * SETTLED)
        if hand is None or hand.presence < SURE_PRESENCE:
            return None
        same_way = thumb_on_left(before) == thumb_on_left(hand.points)
        return replace(
            hand, tracked=same_way and valley_line(before).distance(hand.line) < LONGEST_STEP
        )

    def _search(self, scene: Scene, guess: Box | None) -> Hand | None:
        hands = []
        for view in self._candidates(scene, guess):
            if hand := self._look(scene, view):
                if hand.presence >= SURE_PRESENCE:
                    return hand
                hands.append(hand)
        return max(hands, key=lambda hand: hand.presence, default=None)

    def _look(self, scene: Scene, view: Box, settled: float = SETTLED) -> Hand | None:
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

    def _candidates(self, scene: Scene, guess: Box | None) -> Iterator[Box]:
        detector, _ = self.prepare(download=True)
        rows, columns = scene.frame.shape[:2]
        whole = Box(complex(columns - 1, rows - 1) / 2, max(rows, columns))
        first = detector.detect(scene, whole.part(0, PADDING), FAINT_BELIEF)
        yield from (view for _, view in first[:2])
        if guess:
            yield guess
            return
        for turn in OTHER_VIEWS if first else ():
            yield from (view for _, view in detector.detect(scene, whole.part(0, turn), 0.4)[:1])
