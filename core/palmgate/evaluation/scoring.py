"""Score every probe of a data set against every hand, as `verify` and `identify` would."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

import numpy as np

from palmgate.calibration import find_calibration
from palmgate.config import Config
from palmgate.contracts import Shortlists
from palmgate.decision import Outcome, Rule
from palmgate.evaluation.conditions import Condition
from palmgate.evaluation.dataset import Dataset, Entry
from palmgate.evaluation.workers import Pictures, Progress, Reader, in_batches, no_progress
from palmgate.pipeline import Pipeline, Probe
from palmgate.search import Index, Numbers, ScoreRows
from palmgate.values import Crop, Features, Floats, Hint
from palmgate.vetting import Vetting
from palmgate.visit import with_stack

NOBODY = -1


@dataclass(frozen=True, eq=False)
class Trial:
    """What became of one visit."""

    scores: Floats
    """Of its best picture against each hand; NaN where either side was refused."""
    hint: Hint | None = None
    named: int = NOBODY
    """The hand that a 1:N search names."""
    named_as_stranger: int = NOBODY
    """The same, with the probe's own hand taken out of the gallery."""
    shortlisted: bool = False
    seconds: Mapping[str, float] = field(default_factory=dict)
    tries: int = 1


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The scores of one set-up on one data set. Matrices are probes by hands."""

    dataset: Dataset
    reader: Reader
    rule: Rule | None
    samples: Numbers
    """How many each hand has enrolled."""
    enrolment_hints: Sequence[Hint]
    trials: Sequence[Trial]

    @property
    def name(self) -> str:
        path = self.reader.config.path
        return path.name if path else "defaults"

    @property
    def scores(self) -> Floats:
        return np.array([trial.scores for trial in self.trials])

    @property
    def genuine(self) -> Numbers:
        owners = np.array([probe.hand for probe in self.dataset.probes])
        same: Numbers = owners[:, None] == np.array(self.dataset.hands)
        return same

    @property
    def accepted(self) -> Numbers:
        """A set-up without a calibration accepts nothing."""
        scores = self.scores
        comparisons = np.outer([trial.tries for trial in self.trials], self.samples)
        return self.rule.accepts(scores, comparisons) if self.rule else np.zeros_like(scores, bool)


def evaluate(
    config: Config,
    dataset: Dataset,
    data_dir: Path | None = None,
    condition: Condition = Condition.CLEAN,
    progress: Progress = no_progress,
) -> Evaluation:
    """Enrol each hand from its usable images, then try every probe."""
    calibration = find_calibration(Pipeline(config), data_dir)
    rule = Rule(calibration, config.false_accept_rate) if calibration else None
    reader = Reader(config, dataset.cropped, condition, calibration.weights if calibration else ())
    seen = in_batches(reader, dataset.enrolments, "Enrolling", progress)
    numbers = {hand: number for number, hand in enumerate(dataset.hands)}
    enrolled: dict[str, list[Probe]] = {hand: [] for hand in numbers}
    for entry, pictures in zip(dataset.enrolments, seen, strict=True):
        enrolled[entry.hand] += pictures.probes
    samples = [
        (numbers[hand], crop, features)
        for hand, probes in enrolled.items()
        for probe in with_stack(reader.pipeline, probes)
        for crop, features in zip(probe.crops, probe.features, strict=True)
    ]
    hands = np.array([sample[0] for sample in samples], np.int64)
    parts = np.array([sample[1].part for sample in samples], np.str_)
    references = [sample[2] for sample in samples]
    matcher, sketches = reader.pipeline.matcher, None
    if isinstance(matcher, Shortlists) and references:
        sketches = np.stack([matcher.sketch(features) for features in references])
    index = Index(np.arange(len(samples)), hands, hands, parts, sketches)
    trier = _Trier(reader, rule, numbers, index, references, [sample[1] for sample in samples])
    trials = in_batches(trier, dataset.probes, "Matching", progress)
    hints = [each.hint for each in seen if each.hint]
    return Evaluation(
        dataset, reader, rule, np.bincount(hands, minlength=len(numbers)), hints, trials
    )


@dataclass(frozen=True)
class _Trier:
    reader: Reader
    rule: Rule | None
    hands: Mapping[str, int]
    index: Index
    references: Sequence[Features]
    crops: Sequence[Crop]

    def __call__(self, entries: Sequence[Entry]) -> list[Trial]:
        seen = self.reader(entries)
        probes = [probe for each in seen for probe in each.probes]
        started = perf_counter()
        tables = iter(self._sample_scores(probes))
        match_seconds = (perf_counter() - started) / max(1, len(probes) * len(self.hands))
        return [
            self._trial(each, self.hands.get(entry.hand, NOBODY), tables, match_seconds)
            for entry, each in zip(entries, seen, strict=True)
        ]

    def _sample_scores(self, probes: list[Probe]) -> list[Floats]:
        """For each probe, its crops against the samples, scored in one batch for each part."""
        tables = [np.full((len(probe.crops), len(self.index)), np.nan) for probe in probes]
        for part in np.unique(self.index.parts):
            rows = np.flatnonzero(self.index.parts == part)
            crops = [
                (table[number], probe.features[number])
                for probe, table in zip(probes, tables, strict=True)
                for number, crop in enumerate(probe.crops)
                if crop.part == part
            ]
            if crops:
                references = [self.references[row] for row in rows.tolist()]
                scores = self.reader.pipeline.score([crop[1] for crop in crops], references)
                for (line, _), values in zip(crops, scores, strict=True):
                    line[rows] = values
        return tables

    def _trial(
        self, pictures: Pictures, own: int, tables: Iterator[Floats], match_seconds: float
    ) -> Trial:
        """The door's own search; a pair's score is the same in any batch, so it is looked up."""
        scores, shortlisted = np.full(len(self.hands), np.nan), False
        if not pictures.probes:
            return Trial(scores, pictures.hint)
        galleries = self.index, self.index.only(self.index.hands != own)
        named = [NOBODY, NOBODY]
        for probe in pictures.probes:
            scoring = self._scoring(probe, next(tables))
            ranking = self.index.rank(probe, scoring(self.index))
            scores[ranking.hands] = np.fmax(scores[ranking.hands], ranking.scores)
            for number, index in enumerate(galleries):
                ranking = index.rank(probe, scoring(index), self.reader.pipeline.matcher)
                shortlisted |= own in ranking.hands
                found = self.rule and self.rule.judge(ranking, pictures.tries) is Outcome.MATCH
                if found and named[number] == NOBODY:
                    named[number] = int(ranking.hands[0])
        seconds = {**pictures.probes[0].seconds, "match": match_seconds}
        return Trial(scores, None, named[0], named[1], shortlisted, seconds, pictures.tries)

    def _scoring(self, probe: Probe, table: Floats) -> Callable[[Index], ScoreRows]:
        vetting = self.rule and Vetting(
            self.rule, probe, lambda index, row: self.crops[index.samples[row]]
        )

        def scoring(index: Index) -> ScoreRows:
            def score(crop: int, rows: Numbers) -> Floats:
                looked_up: Floats = table[crop, index.samples[rows]]
                return looked_up

            return vetting.of(score, index) if vetting else score

        return scoring
