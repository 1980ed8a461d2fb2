"""Decisions on probes, against the samples in the store."""

from functools import cached_property

import numpy as np

from palmgate.calibration import find_calibration
from palmgate.config import Config
from palmgate.decision import Decision, Outcome, Rule
from palmgate.errors import ConfigError, NotCalibratedError
from palmgate.gallery import Gallery
from palmgate.pipeline import Pipeline, Probe
from palmgate.search import Index, Numbers, Ranking
from palmgate.store.database import Store
from palmgate.store.people import People
from palmgate.store.samples import Samples
from palmgate.values import Crop, Floats
from palmgate.vetting import Vetting

BATCH_SAMPLES = 200
"""Features are loaded in batches, so that a long search needs no more memory than a short one."""


class Recogniser:
    """Verifies and identifies one probe at a time.

    `frames` is the most probes that the attempt may put forward. The false-accept rate is shared
    among them, so it must be fixed before the first is tried.
    """

    def __init__(self, config: Config, pipeline: Pipeline, store: Store) -> None:
        self._config, self._pipeline, self._store = config, pipeline, store
        self._people = People(store)
        self.samples = Samples(store, pipeline)
        self.gallery = Gallery(store, pipeline)

    @cached_property
    def rule(self) -> Rule:
        """What counts as a match. A set-up that was never calibrated has no such rule."""
        calibration = find_calibration(self._pipeline, self._store.data_dir)
        if calibration is None:
            raise NotCalibratedError(
                f"{self._pipeline.name} with these options is not calibrated, so it decides "
                "nothing; run `palmgate calibrate DATASET` with the same config and data directory"
            )
        self._pipeline.weigh(calibration.weights)
        return Rule(calibration, self._config.false_accept_rate)

    def verify(self, name: str, probe: Probe, frames: int = 1) -> Decision:
        """Is this one of that person's hands? Someone with no hands enrolled never matches."""
        index = self.samples.index(self._people.named(name).id)
        return self._decide(probe, index, frames)

    def identify(self, probe: Probe, frames: int = 1, wait: bool = True) -> Decision:
        """Whose hand is this? Without `wait`, nobody's until the gallery is whole."""
        index = self.gallery.whole() if wait else self.gallery.if_ready()
        if index is None:
            return Decision(Outcome.NOT_READY)
        if len(index) > (largest := self._pipeline.matcher.largest_gallery):
            raise ConfigError(
                f"{self._pipeline.name} searches at most {largest:,} samples and {len(index):,} "
                "are enrolled; verify by name, or use the default matcher"
            )
        return self._decide(probe, index, frames)

    def rank(self, probe: Probe, index: Index) -> Ranking:
        """The hands of an index, best first; through a shortlist if the index has sketches."""
        return self._rank(probe, index, self._vetting(probe))

    def _vetting(self, probe: Probe) -> Vetting:
        def crop_of(index: Index, row: int) -> Crop:
            return self.samples.crop(int(index.samples[row]), int(index.people[row]))

        return Vetting(self.rule, probe, crop_of)

    def _rank(self, probe: Probe, index: Index, vetting: Vetting) -> Ranking:
        def score(crop: int, rows: Numbers) -> Floats:
            batches = np.array_split(rows, range(BATCH_SAMPLES, len(rows), BATCH_SAMPLES))
            references = (self.samples.features(index.only(batch)) for batch in batches)
            probes = [probe.features[crop]]
            return np.concatenate([self._pipeline.score(probes, each)[0] for each in references])

        return index.rank(probe, vetting.of(score, index), self._pipeline.matcher)

    def _decide(self, probe: Probe, index: Index, frames: int) -> Decision:
        ranking = self._rank(probe, index, vetting := self._vetting(probe))
        if not len(ranking.scores):
            return Decision(Outcome.NO_MATCH)
        outcome = self.rule.judge(ranking, frames)
        name = None
        if outcome is Outcome.MATCH:
            # Looked up last, so that someone removed during the search is not named.
            if (person := self._people.with_id(int(ranking.people[0]))) is None:
                return Decision(Outcome.NO_MATCH)
            name = person.name
        chance = self.rule.chance(ranking, frames)
        overlaid = name is None and vetting.found_overlay
        return Decision(outcome, name, None, float(ranking.scores[0]), chance, overlaid)
