"""Rank enrolled hands against a probe: in full, or through the matcher's shortlist."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from palmgate.contracts import Matcher, Shortlists
from palmgate.pipeline import Probe
from palmgate.values import Floats

Numbers: TypeAlias = NDArray[Any]
ScoreRows: TypeAlias = Callable[[int, Numbers], Floats]
"""Scores one of the probe's crops, given by its number, against rows of the index."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """The hands that were compared, best first."""

    hands: Numbers
    people: Numbers
    scores: Floats
    samples: int
    """How many samples had a chance to match, whether or not they were shortlisted."""


@dataclass(frozen=True, eq=False)
class Index:
    """What a search needs to know of the samples, one row for each."""

    samples: Numbers
    hands: Numbers
    people: Numbers
    parts: NDArray[np.str_]
    sketches: NDArray[Any] | None = None

    def __len__(self) -> int:
        return len(self.samples)

    def only(self, rows: NDArray[Any]) -> Self:
        """The index of some of the rows."""
        sketches = None if self.sketches is None else self.sketches[rows]
        columns = (self.samples, self.hands, self.people, self.parts)
        samples, hands, people, parts = (column[rows] for column in columns)
        return type(self)(samples, hands, people, parts, sketches)

    def rank(self, probe: Probe, score: ScoreRows, shortlister: Matcher | None = None) -> Ranking:
        """A hand's score is that of its best sample, averaged over the parts that it has."""
        chosen = [self._rows(probe, crop, shortlister) for crop in range(len(probe.crops))]
        every = np.concatenate(chosen)
        hands, first = np.unique(self.hands[every], return_index=True)
        best = np.full((len(chosen), len(hands)), np.nan)
        for crop, rows in enumerate(chosen):
            if len(rows):
                np.fmax.at(best[crop], np.searchsorted(hands, self.hands[rows]), score(crop, rows))
        scores = np.nansum(best, axis=0) / np.isfinite(best).sum(axis=0)
        order = np.argsort(-scores, kind="stable")
        return Ranking(hands[order], self.people[every[first]][order], scores[order], len(self))

    def _rows(self, probe: Probe, crop: int, shortlister: Matcher | None) -> Numbers:
        rows = np.flatnonzero(self.parts == probe.crops[crop].part)
        if self.sketches is None or not isinstance(shortlister, Shortlists) or not len(rows):
            return rows
        sketches = self.sketches if len(rows) == len(self) else self.sketches[rows]
        shortlisted: Numbers = rows[shortlister.shortlist(probe.features[crop], sketches)]
        return shortlisted
