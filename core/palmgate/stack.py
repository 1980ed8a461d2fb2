"""A stack: crops of one piece of skin, laid over each other and averaged to quieten the noise."""

from collections import deque
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from palmgate.alignment import (
    POOR_COHERENCE,
    TURNS,
    Anchor,
    Moves,
    coherence,
    frames_in_place,
    pyramid,
    warped,
)
from palmgate.values import Crop, Image

SIDES_CELLS, STEPS = (36, 60), (4, 2)
SAME_SKIN = 0.5
"""The least likeness to the stack. Other hands stay under 0.45, and noisy frames reach 0.6."""
SAME_IN_NOISE = 0.25
"""The same for a crop that is mostly noise, when it is known to be of the same hand."""
STILL_WITHIN = 0.2
"""A crop that fits nearly as well with its frame held in place has not moved, or shows a pattern
that hasn't. It is only slid, since a bent pattern could no longer be told from skin."""
LARGEST_JITTER = 0.04
"""How far, in sides of the core, a finder's crops may wander on a hand that hasn't moved."""
LARGEST_DRIFT = 0.03
"""How far, in sides of the crop, the usual layer may lie from the anchor. A hand that was still
opening or arriving makes a bent anchor."""
MOST_LAYERS = 32
"""More add little. The oldest then go."""


@dataclass(frozen=True, eq=False)
class Layer:
    """One frame's crop, as it was cut and as it lies on the stack."""

    crop: Crop
    seconds: float
    aligned: Image
    moves: Moves | None = None
    """None for the anchor."""


class Stack:
    """It lies where one of its crops does: the anchor."""

    def __init__(self, first: Crop, seconds: float = 0.0) -> None:
        self._added = 1
        self._begin(first, seconds)

    def __len__(self) -> int:
        return len(self._layers)

    def layers(self, times: Container[float] | None = None) -> list[Layer]:
        """All of them, or those of the given times."""
        return [each for each in self._layers if times is None or each.seconds in times]

    def add(self, crop: Crop, seconds: float = 0.0, same_hand: bool = False) -> bool:
        """Lay a crop on the stack, unless it shows other skin, or the same in another shape."""
        if crop.image.shape != self._first.image.shape or not self._lay(crop, seconds, same_hand):
            return False
        self._added += 1
        if self._added.bit_count() == 1:
            self._settle()
        return True

    def only(self, layers: Sequence[Layer]) -> Crop:
        """The average of some layers. They are laid afresh, so that no other has shaped them."""
        if len(layers) == len(self):
            return self.average()
        middle = layers[len(layers) // 2]
        stack = Stack(middle.crop, middle.seconds)
        for layer in layers:
            if layer is not middle:
                stack.add(layer.crop, layer.seconds, same_hand=True)
        return stack.average()

    def average(self) -> Crop:
        layers = self._layers
        if len(layers) == 1:
            return layers[0].crop
        total = np.zeros(self._first.image.shape, np.float32)
        for layer in layers:
            cv2.accumulate(layer.aligned, total)
        return replace(self._first, image=cv2.convertScaleAbs(total, alpha=1 / len(layers)))

    def _begin(self, first: Crop, seconds: float) -> None:
        self._first = first
        self._layers = deque([Layer(first, seconds, first.image)], MOST_LAYERS)
        self._anchor: Anchor | None = None

    def _settle(self) -> None:
        """At each doubling, fit to the average from now on, and mend a bent anchor."""
        self._anchor, layers = None, self.layers()
        moved = [(each.moves, each) for each in layers if each.moves is not None]
        usual = np.median([moves for moves, _ in moved], axis=0)
        if np.hypot(*usual).mean() > LARGEST_DRIFT:
            _, middle = min(moved, key=lambda each: abs(each[0] - usual).sum())
            self._begin(middle.crop, middle.seconds)
            for layer in layers:
                if layer is not middle:
                    self._lay(layer.crop, layer.seconds, True)

    def _lay(self, crop: Crop, seconds: float, same_hand: bool) -> bool:
        anchor = self._anchor = self._anchor or Anchor(pyramid(self.average().image, SIDES_CELLS))
        levels = pyramid(crop.image, SIDES_CELLS)
        for turns in (TURNS[:1], TURNS):
            moves = anchor.fit(levels, anchor.search(levels, turns), STEPS)
            if (likeness := anchor.likeness(levels, moves)) >= SAME_SKIN:
                break
            if same_hand and likeness >= SAME_IN_NOISE and coherence(levels[-1]) < POOR_COHERENCE:
                break
        else:
            return False
        turn, shift = frames_in_place(self._first, crop)
        still = anchor.rigid(turn, shift / (1 + 2 * crop.margin))
        if anchor.likeness(levels, still) >= likeness - STILL_WITHIN:
            if abs(shift) > LARGEST_JITTER:
                return False
            moves = still + np.median(moves - still, axis=(1, 2), keepdims=True)
        self._layers.append(Layer(crop, seconds, warped(crop.image, moves, cv2.INTER_CUBIC), moves))
        return True
