"""Make a calibration: score different hands against each other, and count."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from palmgate.calibration import Calibration, Curve
from palmgate.config import Config
from palmgate.contracts import Fuses
from palmgate.errors import InputError
from palmgate.evaluation.conditions import Condition
from palmgate.evaluation.dataset import Dataset, Entry
from palmgate.evaluation.workers import Progress, Reader, in_batches, no_progress
from palmgate.pipeline import Pipeline
from palmgate.search import Numbers
from palmgate.values import Features, Floats

FEWEST_PAIRS = 300
"""With fewer pairs of different hands, the tail's slope is a guess."""
FEW_PAIRS = 10_000
"""With fewer, the slope is still that of the bulk, so every image is compared with every other."""
DEFAULT_PAIRS = 100_000


_Sample: TypeAlias = tuple[str, str, Features]
"""A hand, a part and its features."""


@dataclass(frozen=True)
class Survey:
    """A data set to calibrate on, in one condition, with a limit on the work."""

    dataset: Dataset
    condition: Condition = Condition.CLEAN
    pairs: int = DEFAULT_PAIRS


@dataclass(frozen=True, eq=False)
class _Scored:
    source: str
    scores: Floats
    """Probes by references by extractors; one column if the matcher doesn't fuse."""
    genuine: Numbers
    impostor: Numbers


def calibrate(
    config: Config, surveys: Sequence[Survey], progress: Progress = no_progress
) -> Calibration:
    """One curve for each survey; and for a matcher that fuses, the weights."""
    pipeline = Pipeline(config)
    scored = [each for survey in surveys if (each := _score(config, survey, progress))]
    weights = _weights(scored)
    curves = tuple(Curve.fit(each.source, each.scores[each.impostor] @ weights) for each in scored)
    fused = tuple(weights.tolist()) if isinstance(pipeline.matcher, Fuses) else ()
    return Calibration(stamps=pipeline.stamps, weights=fused, curves=curves)


def _weights(scored: list[_Scored]) -> Floats:
    """Each extractor's share of their recognition rates (Verma and Dutta, equations 7 and 8)."""
    recognised = np.zeros(scored[0].scores.shape[2])
    for each in scored:
        own = np.where(each.genuine[..., None], each.scores, -np.inf).max(axis=1)
        other = np.where(each.impostor[..., None], each.scores, -np.inf).max(axis=1)
        recognised += (own > other).sum(axis=0)
    if not recognised.any():
        raise InputError(f"{scored[0].source}: no hand was recognised at all; check the labels")
    shares: Floats = recognised / recognised.sum()
    return shares


def _score(config: Config, survey: Survey, progress: Progress) -> _Scored | None:
    dataset, source = survey.dataset, f"{survey.dataset.name}, {survey.condition}"
    reader = Reader(config, dataset.cropped, survey.condition)
    enrolments = _spread(dataset.enrolments)[: math.isqrt(survey.pairs)]
    probes = _spread(dataset.probes)[: survey.pairs // len(enrolments)]
    seen = in_batches(reader, [*enrolments, *probes], f"Reading {source}", progress)
    sides: dict[bool, list[_Sample]] = {True: [], False: []}
    for entry, pictures in zip([*enrolments, *probes], seen, strict=True):
        # Pictures of one visit are much alike, and would count one pair of hands many times.
        for probe in pictures.probes[:1] if entry.enrolled else pictures.probes[-1:]:
            for crop, features in zip(probe.crops, probe.features, strict=True):
                sides[entry.enrolled].append((entry.hand, crop.part, features))
    rows, columns = sides[False], sides[True]
    if (pairs := _impostors(rows, columns).sum()) < FEWEST_PAIRS:
        if survey.condition is not Condition.CLEAN:
            return None  # The quality checks refuse images that are spoilt so badly.
        raise InputError(
            f"{source}: only {pairs} pairs of usable images of different hands; "
            f"calibration needs {FEWEST_PAIRS}, so add hands"
            + ("" if dataset.cropped else ", or say --cropped if the images are crops")
        )
    if pairs < min(FEW_PAIRS, survey.pairs / 4):
        rows = columns = rows + columns
    impostor = _impostors(rows, columns)
    genuine = np.array([[a[:2] == b[:2] and a is not b for b in columns] for a in rows], bool)
    scorer = _Scorer(reader, [column[2] for column in columns])
    scores = in_batches(scorer, [row[2] for row in rows], f"Matching {source}", progress)
    return _Scored(source, np.array(scores), genuine, impostor)


def _impostors(rows: list[_Sample], columns: list[_Sample]) -> Numbers:
    return np.array([[row[0] != column[0] for column in columns] for row in rows], bool)


def _spread(entries: Sequence[Entry]) -> list[Entry]:
    """Every hand's first image, then every hand's second: a prefix has as many hands as it can."""
    counts: Counter[str] = Counter()
    turns = {}
    for entry in entries:
        turns[entry] = counts[entry.hand]
        counts[entry.hand] += 1
    return sorted(entries, key=turns.__getitem__)


@dataclass(frozen=True)
class _Scorer:
    reader: Reader
    references: list[Features]

    def __call__(self, probes: Sequence[Features]) -> list[Floats]:
        pipeline = self.reader.pipeline
        if isinstance(pipeline.matcher, Fuses):
            return list(np.moveaxis(pipeline.matcher.score_each(probes, self.references), 0, -1))
        return list(pipeline.score(list(probes), self.references)[..., None])
