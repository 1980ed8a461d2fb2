"""Finding a hand with the two models, in as few passes as the frame allows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from palmgate.values import Hint, Sighting, Trait
from palmgate_plugins.roi import models
from palmgate_plugins.roi.box import Box, as_points
from palmgate_plugins.roi.hand import Hand, thumb_on_left, valley_line, view_of
from palmgate_plugins.roi.networks import Detector, Landmarker
from palmgate_plugins.roi.scene import Scene

FIRST_VIEW = 1.4
"""The detector's view, in long sides of the frame. It misses a hand that fills its view."""
SECOND_VIEW = 1.0j
"""Closer, for a small hand, and turned. It is taken in grey, for skin in an odd light."""
ROOM = 2.5
"""The second view of one small thing on a plain background is this many times its size."""
FURTHER_VIEWS = (2.0, -1.4, -1.0j)
WIDEST_VIEW = 3.5
"""In this view, a palm that overflows the frame is of a size that the detector knows."""
OVERFLOW_SIZE = 1.4
"""The least view of such a palm's hand, in long sides of the frame."""
OVERFLOW_PRESENCE = 0.2
"""The detector alone takes a beige wall for such a palm, so the landmark model must see a trace."""
LEAST_BELIEF = 0.15
SUSPICION = 0.5
"""Unless the detector believes this much in its first two views, there is no hand."""
SURE_PRESENCE = 0.9
LEAST_PRESENCE = 0.8
FAINT_PRESENCE = 0.6
"""Worth another look, which is better aimed."""
DOUBTFUL_FACING = (-0.9, 0.15)
"""A palm is not turned away on one such opinion."""
SETTLED, SETTLED_IF_CLEAR = 0.06, 0.13
"""A hand that is this near, in view widths, to where it was looked for needs no second look."""
CLEAR_PRESENCE, CLEAR_FACING = 0.98, 0.6
SAME_VIEW = 0.25
MOST_PASSES = 4
LONGEST_STEP = 1.0
"""How far a followed hand may move between frames, in lengths of its valley line."""


class HandSearch:
    """The two models, loaded when first needed."""

    def __init__(self, folder: Path | None, trait: Trait) -> None:
        self._trait = trait
        self._folder = folder
        self._loaded: tuple[Detector, Landmarker] | None = None

    def prepare(self, download: bool) -> tuple[Detector, Landmarker]:
        """Load the models, unless they are loaded."""
        if self._loaded is None:
            detector, landmarker = models.load(self._folder, download)
            self._loaded = Detector(detector), Landmarker(landmarker)
        return self._loaded

    def find(
        self, scene: Scene, previous: Sighting | None, guess: Callable[[], Box | None] | None = None
    ) -> Hand | None:
        """The hand of the previous sighting if it can be followed, or else the clearest one.

        `guess` gives a view to try if the detector's first look finds nothing.
        """
        hand = self._follow(scene, previous) or self._search(scene, guess() if guess else None)
        if hand and hand.tracked:
            # Its side was accepted before, and it can't turn over without its thumb changing sides.
            return replace(hand, facing=0)
        least, most = DOUBTFUL_FACING
        if hand is None or self._trait is Trait.KNUCKLE or not least < hand.facing < most:
            return hand
        others = self.prepare(download=True)[1].facings(scene, view_of(hand.points))
        return replace(hand, facing=float(np.mean([hand.facing, *others])))

    def why_none(self, scene: Scene) -> Hint | None:
        """For a frame in which no hand was found, whether that is because a palm fills it."""
        if not scene.may_be_all_skin:
            return None
        detector, landmarker = self.prepare(download=True)
        for _, view in detector.detect(scene, scene.whole.part(0, WIDEST_VIEW), SUSPICION):
            large = view.width > OVERFLOW_SIZE * scene.whole.width
            if large and landmarker.read(scene, view).presence > OVERFLOW_PRESENCE:
                return Hint.TOO_NEAR
        return None

    def _follow(self, scene: Scene, previous: Sighting | None) -> Hand | None:
        if previous is None or previous.landmarks is None:
            return None
        before = as_points(previous.landmarks)
        hand = self._look(scene, view_of(before), following=True)
        if hand is None or hand.presence < SURE_PRESENCE:
            return None
        same_way = thumb_on_left(before) == thumb_on_left(hand.points)
        near = valley_line(before).distance(hand.line) < LONGEST_STEP
        return replace(hand, tracked=same_way and near)

    def _search(self, scene: Scene, guess: Box | None) -> Hand | None:
        hands = []
        for seen, view in chain(self._candidates(scene, guess), self._backlit(scene)):
            if hand := self._look(seen, view):
                if hand.presence >= SURE_PRESENCE:
                    return hand
                hands.append(hand)
        return max(hands, key=lambda hand: hand.presence, default=None)

    def _look(self, scene: Scene, view: Box, following: bool = False) -> Hand | None:
        """The hand that stands roughly upright in the view."""
        _, landmarker = self.prepare(download=True)
        for number in range(MOST_PASSES):
            hand = landmarker.read(scene, view)
            view, before = view_of(hand.points), view
            if hand.presence < (LEAST_PRESENCE if number else FAINT_PRESENCE) or view.width < 1:
                return None
            clear = hand.presence >= CLEAR_PRESENCE and abs(hand.facing) >= CLEAR_FACING
            settled = SETTLED_IF_CLEAR if clear or following else SETTLED
            if before.distance(view) < settled and hand.presence >= LEAST_PRESENCE:
                return hand
        return None

    def _candidates(self, scene: Scene, guess: Box | None) -> Iterator[tuple[Scene, Box]]:
        detector, _ = self.prepare(download=True)
        suspicion = 0.0
        for number, area in enumerate(_areas(scene)):
            if number > 1 and suspicion < SUSPICION:
                return
            seen = scene.colourless if number % 2 else scene
            palms = detector.detect(seen, area, LEAST_BELIEF)
            palms = palms[: 1 if number or guess else 2]
            for belief, view in palms:
                suspicion = max(suspicion, belief)
                yield seen, view
            if guess:
                if all(guess.distance(view) > SAME_VIEW for _, view in palms):
                    yield scene, guess
                return

    def _backlit(self, scene: Scene) -> Iterator[tuple[Scene, Box]]:
        if (level := scene.backlit_level) is not None:
            detector, _ = self.prepare(download=True)
            area = scene.whole.part(0, FIRST_VIEW)
            for _, view in detector.detect(scene.colourless, area, LEAST_BELIEF, level)[:1]:
                yield scene, view


def _areas(scene: Scene) -> Iterator[Box]:
    """Where the detector looks, in turn."""
    whole = scene.whole
    yield whole.part(0, FIRST_VIEW)
    closer = min(whole, scene.contents.part(0, ROOM), key=lambda area: area.width)
    yield closer.part(0, SECOND_VIEW)
    yield from (whole.part(0, size) for size in FURTHER_VIEWS)
