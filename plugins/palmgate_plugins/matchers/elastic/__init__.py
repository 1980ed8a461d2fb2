"""Elastic matching: the probe is turned and bent onto the reference, and then the fit is weighed.

The stages are `pose` (from `votes`), `bend` (on a `mesh`) and `evidence`, which `comparison` runs
in that order; for grimy skin, again from `near_pose`. For a 1:N search, `shortlist` comes first.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from palmgate.plugin import Kind, Options, Plugin, hookimpl
from palmgate.values import Features, Floats, Trait
from palmgate_plugins.extractors.creases import CREASES
from palmgate_plugins.matchers.elastic.comparison import Comparison
from palmgate_plugins.matchers.elastic.shortlist import shortlist, sketch

SHOWN_EVIDENCE = 1.5
"""A patch is shown as matched from this lead on, in standard deviations of chance."""


class Elastic:
    """Scores crease maps against crease maps."""

    accepts = CREASES
    largest_gallery = 100_000

    def __init__(self, options: Options, trait: Trait) -> None:
        self._comparison = Comparison(trait)

    def score(self, probes: Sequence[Features], references: Sequence[Features]) -> Floats:
        """A (probes, references) matrix of scores, from 0 up."""
        return self._comparison.scores([one[0] for one in probes], [one[0] for one in references])

    def sketch(self, reference: Features) -> NDArray[Any]:
        """The two smallest maps, as bytes."""
        return sketch(reference[0])

    def shortlist(self, probe: Features, sketches: NDArray[Any]) -> NDArray[Any]:
        """The row numbers of the most promising sketches, best first."""
        return shortlist(self._comparison.vote, probe[0], sketches)

    def correspondences(self, probe: Features, reference: Features) -> Floats:
        """Where each patch that matched lies in the probe and in the reference."""
        vote, rest = self._comparison.vote, self._comparison.mesh.rest
        coarse = reference[0]["coarse"]
        _, (pose,) = vote.best(probe[0]["coarse"], vote.blocks(coarse[None]))
        nodes, evidence = self._comparison.fit(probe[0], reference[0], pose)
        height, width = coarse.shape
        points = np.column_stack([nodes, rest]).view(np.float32)
        shares: Floats = 0.5 + points * np.tile([height / width, 1], 2) * probe[0]["window"]
        inside = ((shares >= 0) & (shares <= 1)).all(axis=1)
        shown: Floats = shares[inside & (evidence.mean(axis=0) >= SHOWN_EVIDENCE)]
        return shown


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the matcher."""
    summary = "Bends one crease map onto the other and weighs the fit against chance"
    return Plugin(Kind.MATCHER, "elastic", summary, Elastic, version=3)
