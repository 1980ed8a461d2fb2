"""From scores to a decision, at a false-accept rate per attempt."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from palmgate.calibration import Calibration
from palmgate.search import Ranking
from palmgate.values import Floats, Hint

CLEAR_LEAD_NINES = 1.0
"""A search names someone only if the next person is ten times more likely to be chance."""


class Outcome(StrEnum):
    """How an attempt ended. Errors are exceptions, not outcomes."""

    MATCH = "match"
    NO_MATCH = "no_match"
    AMBIGUOUS = "ambiguous"
    NOT_READY = "not_ready"
    RETRY = "retry"


@dataclass(frozen=True)
class Decision:
    """The answer to one attempt. Only a match carries a name."""

    outcome: Outcome
    person: str | None = None
    hint: Hint | None = None
    score: float | None = None
    """The matcher's best raw score."""
    chance: float | None = None
    """How often a stranger's attempt would score as high."""

    @property
    def accepted(self) -> bool:
        return self.outcome is Outcome.MATCH

    def __bool__(self) -> bool:
        """`if gate.verify(...)` must not let everyone in."""
        return self.accepted


@dataclass(frozen=True)
class Rule:
    """A calibration and the rate that it has to keep."""

    calibration: Calibration
    false_accept_rate: float

    def nines(self, scores: Floats, comparisons: Floats | int) -> Floats:
        """How rarely a stranger reaches each score in any one of so many comparisons."""
        nines: Floats = self.calibration.nines(scores) - np.log10(np.maximum(comparisons, 1))
        return nines

    def accepts(self, scores: Floats, comparisons: Floats | int) -> Floats:
        """Which scores are matches. A missing one, NaN, is not."""
        return self.nines(scores, comparisons) >= -math.log10(self.false_accept_rate)

    def judge(self, ranking: Ranking, frames: int = 1) -> Outcome:
        """Whether the first in a ranking is a match, with nobody else close."""
        rivals = np.flatnonzero(ranking.people != ranking.people[:1])[:1]
        scores = np.concatenate([ranking.scores[:1], ranking.scores[rivals]])
        accepted = self.accepts(scores, ranking.samples * frames)
        if not accepted[:1].any():
            return Outcome.NO_MATCH
        nines = self.calibration.nines(scores)
        if len(rivals) and (accepted[1] or nines[0] - nines[1] < CLEAR_LEAD_NINES):
            return Outcome.AMBIGUOUS
        return Outcome.MATCH

    def chance(self, ranking: Ranking, frames: int = 1) -> float:
        """How often a stranger's attempt would do as well as the first in a ranking."""
        nines = self.nines(ranking.scores[:1], ranking.samples * frames)
        return float(10.0 ** -np.max(nines, initial=0))
