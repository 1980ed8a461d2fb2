"""The matcher `ratio-fusion`: each extractor's ratio-test matches, counted and summed by weight.

After Verma and Dutta, "Finger-Knuckle-Print Based Recognition System using LBP and SURF",
section 4.2.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pydantic import Field

from palmgate.contracts import KEYPOINTS
from palmgate.errors import ConfigError
from palmgate.plugin import Kind, Options, Plugin, hookimpl
from palmgate.values import Arrays, Features, Floats, Trait
from palmgate_plugins.matchers.keypoint_pairs import (
    NO_PAIRS,
    Pairs,
    across_core,
    score_matrix,
    squared_distances,
)

RATIO_UP_TO_LENGTH = {64: 0.7, 128: 0.8}
"""The longer a descriptor, the more alike its distances to strangers are. These are the
thresholds of SURF's and of SIFT's authors."""
RATIO_OF_LONGER = 0.9
ROUNDING = 1e-5
"""Added to squared distances, so that rounding can't make one of two equal points the nearer."""


class RatioFusionOptions(Options):
    ratio: float | None = Field(None, gt=0, lt=1)
    """T: the most that the nearest point's distance may be, as a share of the next one's.
    Unset: 0.7 for descriptors of up to 64 values, 0.8 up to 128, and 0.9 beyond."""


@dataclass(frozen=True)
class RatioFusion:
    options: RatioFusionOptions
    trait: Trait
    weights: tuple[float, ...] | None = None
    accepts = KEYPOINTS
    largest_gallery = 1000

    def score(self, probes: Sequence[Features], references: Sequence[Features]) -> Floats:
        if not probes or not references:
            return np.zeros((len(probes), len(references)))
        each = self.score_each(probes, references)
        if self.weights is not None and len(self.weights) != len(each):
            raise ConfigError(
                f"ratio-fusion has {len(self.weights)} weights for {len(each)} extractors: "
                "run `palmgate calibrate` with this config"
            )
        return np.asarray(np.average(each, axis=0, weights=self.weights))  # Equation 7.

    def score_each(self, probes: Sequence[Features], references: Sequence[Features]) -> Floats:
        extractors = max(map(len, [*probes[:1], *references[:1]]), default=0)
        each = [score_matrix(self._count, probes, references, at) for at in range(extractors)]
        return np.array(each).reshape(extractors, len(probes), len(references))

    def weighted(self, weights: Sequence[float]) -> Self:
        if not (all(weight >= 0 for weight in weights) and 0 < sum(weights) < np.inf):
            raise ConfigError(
                f"ratio-fusion can't use the weights {list(weights)}, as none may be negative and "
                "one must be positive: run `palmgate calibrate` on hands that it can recognise"
            )
        return replace(self, weights=tuple(weights))

    def correspondences(self, probe: Features, reference: Features) -> Floats:
        both = zip(probe, reference, strict=True)
        return np.vstack([across_core(p, r, self._pairs(p, r), self.trait) for p, r in both])

    def _count(self, probe: Arrays, reference: Arrays) -> int:
        return len(self._pairs(probe, reference))

    def _pairs(self, probe: Arrays, reference: Arrays) -> Pairs:
        ratio = self.options.ratio or _usual_ratio(probe["descriptors"].shape[1])
        return ratio_pairs(squared_distances(probe, reference), ratio)


def ratio_pairs(squared: Floats, ratio: float) -> Pairs:
    """Equation 6, in rounds. Matched points leave both sides, until a round matches none."""
    squared = squared + ROUNDING
    rows, columns = np.arange(squared.shape[0]), np.arange(squared.shape[1])
    found = [NO_PAIRS]
    while len(rows) and len(columns) > 1:
        each, nearest = np.arange(len(rows)), squared.argmin(axis=1)
        first = squared[each, nearest]
        squared[each, nearest] = np.inf
        second = squared[each, squared.argmin(axis=1)]
        passed = np.flatnonzero(first < ratio**2 * second)
        if not len(passed):
            break
        squared[each, nearest] = first
        # Of several that claim one point the closest has it, whatever their order.
        passed = passed[np.argsort(first[passed], kind="stable")]
        taken, claim = np.unique(nearest[passed], return_index=True)
        winners = passed[claim]
        found.append(np.column_stack([rows[winners], columns[taken]]))
        rows_left, columns_left = _without(winners, len(rows)), _without(taken, len(columns))
        rows, columns = rows[rows_left], columns[columns_left]
        squared = squared.compress(rows_left, axis=0).compress(columns_left, axis=1)
    return np.concatenate(found)


def _without(gone: Pairs, count: int) -> Pairs:
    left = np.ones(count, bool)
    left[gone] = False
    return left


def _usual_ratio(length: int) -> float:
    fitting = (ratio for longest, ratio in RATIO_UP_TO_LENGTH.items() if length <= longest)
    return next(fitting, RATIO_OF_LONGER)


@hookimpl
def palmgate_plugin() -> Plugin:
    summary = "The knuckle paper: ratio-test matches of one or more extractors, summed by weight"
    return Plugin(Kind.MATCHER, "ratio-fusion", summary, RatioFusion, RatioFusionOptions)
