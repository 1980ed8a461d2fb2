"""From scores to a decision, at a false-accept rate per attempt."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np

from palmgate.calibration import Calibration
from palmgate.search import Ranking
from palmgate.values import Floats, Hint

CLEAR_LEAD_NINES = 1.0
"""A search names someone only if the next person is ten times more likely to be chance."""
SAME_HAND_RATE = 1e-4
"""How often a stranger's image among an enrolment's may go unnoticed."""
NEAR_MISS_CHANCE = 0.01


class Outcome(StrEnum):
    """How an attempt ended. Errors are exceptions, not outcomes."""

    MATCH = "match"
    NO_MATCH = "no_match"
    AMBIGUOUS = "ambiguous"
    NOT_READY = "not_ready"
    NOT_LIVE = "not_live"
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
    overlaid: bool = False
    """Whether a likeness was not counted, because it was that of a pattern over both pictures."""

    @property
    def accepted(self) -> bool:
        return self.outcome is Outcome.MATCH

    @property
    def rank(self) -> float:
        """For choosing the best of several decisions."""
        return -math.inf if self.score is None else self.score

    @property
    def remarks(self) -> list[str]:
        """What an administrator should know of a failure. A person at the door is not told."""
        missed = self.outcome in (Outcome.NO_MATCH, Outcome.RETRY)
        nearly = missed and self.chance is not None and self.chance <= NEAR_MISS_CHANCE
        remarks = {
            "it nearly matched; if that goes on, enrol the hand again": nearly,
            "a pattern lies over the pictures, such as dirt on the glass": self.overlaid,
        }
        return [remark for remark, holds in remarks.items() if holds]

    def in_doubt(self, doubt: Hint | None) -> Self:
        """A poor picture that doesn't match can't say that the hand is another's."""
        unsure = doubt is not None and self.outcome is Outcome.NO_MATCH
        return replace(self, outcome=Outcome.RETRY, hint=doubt) if unsure else self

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
