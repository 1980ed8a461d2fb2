"""Comparison: the stages in order, with their settings for each trait."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from palmgate.values import Arrays, Floats, Trait
from palmgate_plugins.extractors.creases import MAP_SIZES, WASHED
from palmgate_plugins.matchers.elastic.bend import Bend, Step
from palmgate_plugins.matchers.elastic.evidence import WEIGHED_MAPS, Evidence, total
from palmgate_plugins.matchers.elastic.mesh import Mesh, Nodes
from palmgate_plugins.matchers.elastic.near_pose import NearPose
from palmgate_plugins.matchers.elastic.pose import Poses, PoseVote, Search


@dataclass(frozen=True)
class Settings:
    """What differs between the traits."""

    search: Search
    least_support: float
    """A pair whose best pose has less support gets no closer look."""
    nodes: tuple[int, int]
    weights: tuple[tuple[float, float, float], ...]
    """Ways to add the WEIGHED_MAPS up, of which the best counts."""


SETTINGS = {
    Trait.PALM: Settings(
        Search((8, 8), turns_degrees=(-13, 0, 13), scales=(0.77, 0.88, 1, 1.14, 1.3)),
        least_support=5.7,
        nodes=(9, 9),
        # For a coarse map that is lost under grime, and for a camera that wipes the fine one.
        weights=((0, 1, 1), (0.4, 0.8, 0.8)),
    ),
    Trait.KNUCKLE: Settings(
        Search((8, 4), turns_degrees=(-10, 0, 10), scales=(0.87, 1, 1.15)),
        least_support=5.4,
        nodes=(13, 7),
        weights=((2 / 3, 2 / 3, 2 / 3),),
    ),
}
STEPS = (Step("coarse", 2, 0.125), Step("medium", 2, 0.095), Step("fine", 1, 0.08))
WASHED_STEPS = (Step("fine", 2, 0.11), STEPS[-1])
LEAST_NEAR_SUPPORT = 5.8
AMPLE_SCORE = 5.0
"""Beyond this, a second chance could change no decision that matters."""
HOPELESS_SCORE = 0.1
"""Pairs that get no closer look score below this, in the order of their votes; no other does."""


class Comparison:
    """Lays references over a probe and weighs how well they fit."""

    def __init__(self, trait: Trait) -> None:
        settings, sizes = SETTINGS[trait], MAP_SIZES[trait]
        self.vote = PoseVote(sizes["coarse"], settings.search)
        self.mesh = Mesh(sizes["coarse"], settings.nodes)
        self._least_support, self._weights = settings.least_support, settings.weights
        self._bends = [Bend(self.mesh, sizes[step.map_name], step) for step in STEPS]
        self._near = NearPose(sizes["fine"])
        self._washed_bends = [Bend(self.mesh, sizes[step.map_name], step) for step in WASHED_STEPS]
        self._evidence = {name: Evidence(self.mesh, sizes[name]) for name in WEIGHED_MAPS}

    def scores(self, probes: Sequence[Arrays], references: Sequence[Arrays]) -> Floats:
        """A (probes, references) matrix."""
        scores = np.zeros((len(probes), len(references)))
        if not scores.size:
            return scores
        blocks = self.vote.blocks(np.array([reference["coarse"] for reference in references]))
        for probe, row in zip(probes, scores, strict=True):
            support, poses = self.vote.best(probe["coarse"], blocks)
            row[:] = HOPELESS_SCORE * support.clip(0) / self._least_support
            for column in np.flatnonzero(support >= self._least_support).tolist():
                _, evidence = self.fit(probe, references[column], poses[column])
                row[column] = max(total(evidence, self._weights), HOPELESS_SCORE)
            self._score_washed(probe, references, row)
        return scores

    def fit(self, probe: Arrays, reference: Arrays, pose: Poses) -> tuple[Nodes, Floats]:
        """Where the nodes lie in the probe, and the (maps, nodes) evidence for those places."""
        return self._fit(probe, reference, pose, self._bends)

    def _fit(
        self, probe: Arrays, reference: Arrays, pose: Poses, bends: list[Bend]
    ) -> tuple[Nodes, Floats]:
        pairs = {
            name: (probe[name].astype(np.float32), reference[name].astype(np.float32))
            for name in WEIGHED_MAPS
        }
        turn, shift = pose
        nodes = self.mesh.rest * turn + shift
        for bend in bends:
            nodes = bend.apply(*pairs[bend.map_name], nodes)
        evidence = [scale.weigh(*pairs[name], nodes) for name, scale in self._evidence.items()]
        return nodes, np.array(evidence)

    def _score_washed(self, probe: Arrays, references: Sequence[Arrays], scores: Floats) -> None:
        """Give each pair with a blotchy side a second chance, on the washed maps."""
        blotchy = WASHED["fine"]
        columns = [n for n, each in enumerate(references) if blotchy in probe or blotchy in each]
        columns = [column for column in columns if scores[column] < AMPLE_SCORE]
        if not columns:
            return
        probe, others = _washed(probe), [_washed(references[column]) for column in columns]
        support, poses = self._near.best(probe["fine"], [each["fine"] for each in others])
        for number in np.flatnonzero(support >= LEAST_NEAR_SUPPORT).tolist():
            _, evidence = self._fit(probe, others[number], poses[number], self._washed_bends)
            scores[columns[number]] = max(scores[columns[number]], total(evidence, self._weights))


def _washed(maps: Arrays) -> Arrays:
    return {**maps, **{name: maps[washed] for name, washed in WASHED.items() if washed in maps}}
