"""Error rates, as pure functions of scores and labels. A missing score, NaN, is the lowest."""

from dataclasses import dataclass

import numpy as np

from palmgate.search import Numbers
from palmgate.values import Floats

BOOTSTRAP_ROUNDS = 1000
CONFIDENCE = 0.95


@dataclass(frozen=True, eq=False)
class ErrorRates:
    """The rates when scores at or above each threshold are accepted. Thresholds ascend."""

    thresholds: Floats
    false_accepts: Floats
    false_rejects: Floats

    @property
    def equal_error_rate(self) -> float:
        return _crossing(self.false_accepts, self.false_rejects)


def error_rates(scores: Floats, genuine: Numbers) -> ErrorRates:
    scores = _lowest_if_missing(scores)
    thresholds = np.append(np.unique(scores), np.inf)
    return ErrorRates(
        thresholds,
        1 - _below(scores[~genuine], thresholds) / np.count_nonzero(~genuine),
        _below(scores[genuine], thresholds) / np.count_nonzero(genuine),
    )


def equal_error_interval(scores: Floats, genuine: Numbers, people: Numbers) -> tuple[float, float]:
    """A bootstrap interval that redraws whole people, since one person's probes err together."""
    scores = _lowest_if_missing(scores)
    # False rejects change only at genuine scores, so the curves cross at or between those.
    steps = np.unique(scores[genuine])
    thresholds = np.unique([-np.inf, *steps, *np.nextafter(steps, np.inf), np.inf])
    own = [people == person for person in np.unique(people)]
    rejected = np.array([_below(scores[rows][genuine[rows]], thresholds) for rows in own], float)
    refused = np.array([_below(scores[rows][~genuine[rows]], thresholds) for rows in own], float)
    draws = np.random.default_rng(0).multinomial(
        len(own), np.full(len(own), 1 / len(own)), BOOTSTRAP_ROUNDS
    )
    rates = [
        _crossing(1 - impostors / impostors[-1], owners / owners[-1])
        for owners, impostors in zip(draws @ rejected, draws @ refused, strict=True)
        if owners[-1] and impostors[-1]
    ]
    low, high = np.quantile(rates, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def cumulative_match(scores: Floats, genuine: Numbers) -> Floats:
    """The share of probes whose own hand is among the best 1, 2, ... hands. A tie ranks last."""
    mated = genuine.any(axis=1)
    scores, genuine = _lowest_if_missing(scores[mated]), genuine[mated]
    ranks = np.count_nonzero(scores >= scores[genuine][:, None], axis=1)
    shares: Floats = np.bincount(ranks, minlength=scores.shape[1] + 1)[1:].cumsum() / len(ranks)
    return shares


def _lowest_if_missing(scores: Floats) -> Floats:
    return np.where(np.isnan(scores), -np.inf, scores)


def _below(scores: Floats, thresholds: Floats) -> Numbers:
    return np.searchsorted(np.sort(scores), thresholds)


def _crossing(false_accepts: Floats, false_rejects: Floats) -> float:
    """Where the falling and the rising rate meet, on the straight line between two thresholds."""
    gap = false_rejects - false_accepts
    after = int(np.argmax(gap >= 0))
    around = slice(after - 1, after + 1)
    return float(np.interp(0, gap[around], false_rejects[around]))
