"""Comparison: the stages in order, with their settings for each trait."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from palmgate.values import Arrays, Floats, Trait
from palmgate_plugins.extractors.creases import MAP_SIZES
from palmgate_plugins.matchers.elastic.bend import Bend, Step
from palmgate_plugins.matchers.elastic.evidence import WEIGHED_MAPS, Evidence, total
from palmgate_plugins.matchers.elastic.mesh import Mesh, Nodes
from palmgate_plugins.matchers.elastic.pose import Poses, PoseVote, Search
from palmgate_plugins.matchers.elastic.stillness import STILL_HANDICAP, is_still


@dataclass(frozen=True)
class Settings:
    """What differs between the traits."""

    search: Search
    least_support: float
    """A pair whose best pose has less support gets no closer look."""
    nodes: tuple[int, int]


SETTINGS = {
    Trait.PALM: Settings(
        Search((8, 8), turns_degrees=(-13, 0, 13), scales=(0.77, 0.88, 1, 1.14, 1.3)),
        least_support=5.7,
        nodes=(9, 9),
    ),
    Trait.KNUCKLE: Settings(
        Search((8, 4), turns_degrees=(-10, 0, 10), scales=(0.87, 1, 1.15)),
        least_support=5.4,
        nodes=(13, 7),
    ),
}
STEPS = (Step("coarse", 2, 0.125), Step("medium", 2, 0.095), Step("fine", 1, 0.08))
HOPELESS_SCORE = 0.1
"""Pairs that get no closer look score below this, in the order of their votes; no other does."""


class Comparison:
    """Lays references over a probe and weighs how well they fit."""

    def __init__(self, trait: Trait) -> None:
        settings, sizes = SETTINGS[trait], MAP_SIZES[trait]
        self.vote = PoseVote(sizes["coarse"], settings.search)
        self.mesh = Mesh(sizes["coarse"], settings.nodes)
        self._least_support = settings.least_support
        self._bends = [Bend(self.mesh, sizes[step.map_name], step) for step in STEPS]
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
                row[column] = self._score(probe, references[column], poses[column])
        return scores

    def fit(self, probe: Arrays, reference: Arrays, pose: Poses) -> tuple[Nodes, Floats]:
        """Where the nodes lie in the probe, and the (maps, nodes) evidence for those places."""
        pairs = {
            name: (probe[name].astype(np.float32), reference[name].astype(np.float32))
            for name in WEIGHED_MAPS
        }
        turn, shift = pose
        nodes = self.mesh.rest * turn + shift
        for bend in self._bends:
            nodes = bend.apply(*pairs[bend.map_name], nodes)
        evidence = [scale.weigh(*pairs[name], nodes) for name, scale in self._evidence.items()]
        return nodes, np.array(evidence)

    def _score(self, probe: Arrays, reference: Arrays, pose: Poses) -> float:
        nodes, evidence = self.fit(probe, reference, pose)
        still = is_still(probe["corners"], nodes, reference["corners"], self.mesh.rest, evidence)
        return max(total(evidence) - STILL_HANDICAP * still, HOPELESS_SCORE)
