"""Takes away the scores that an overlay earned."""

from collections.abc import Callable

import numpy as np

from palmgate.decision import SAME_HAND_RATE, Rule
from palmgate.overlay import fits_by_overlay
from palmgate.pipeline import Probe
from palmgate.search import Index, Numbers, ScoreRows
from palmgate.values import Crop, Floats


class Vetting:
    """Of one probe. It looks only at pairs that could decide something, and at each only once."""

    def __init__(self, rule: Rule, probe: Probe, crop_of: Callable[[Index, int], Crop]) -> None:
        """`crop_of` gives the sample in a row of an index."""
        self._rule = Rule(rule.calibration, max(rule.false_accept_rate, SAME_HAND_RATE))
        self._probe, self._crop_of = probe, crop_of
        self._overlaid: dict[tuple[int, int], bool] = {}

    @property
    def found_overlay(self) -> bool:
        return any(self._overlaid.values())

    def of(self, score: ScoreRows, index: Index) -> ScoreRows:
        """The same scores, but the lowest possible for a pair that fits by an overlay."""

        def vetted(crop: int, rows: Numbers) -> Floats:
            scores, sound = np.array(score(crop, rows)), set()
            high = np.flatnonzero(self._rule.accepts(scores, 1))
            for place in high[np.argsort(-scores[high])].tolist():
                # A hand scores what its best sound sample does, so the rest don't matter.
                if (hand := index.hands[rows[place]]) not in sound:
                    if self._is_overlaid(crop, index, rows[place]):
                        scores[place] = self._rule.calibration.lowest_score
                    else:
                        sound.add(hand)
            return scores

        return vetted

    def _is_overlaid(self, crop: int, index: Index, row: int) -> bool:
        key = crop, int(index.samples[row])
        if key not in self._overlaid:
            self._overlaid[key] = fits_by_overlay(
                self._probe.crops[crop], self._crop_of(index, row)
            )
        return self._overlaid[key]
