"""The matcher `svd-sgr`: one-to-one matching by SVD, then the self geometric relationship.

After Alamghtuf and Khelifi, "Self Geometric Relationship-based matching for palmprint
identification using SIFT" (IWBF 2017), section II.B. The letters S, G and E are the paper's.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from palmgate.contracts import KEYPOINTS
from palmgate.plugin import Kind, Options, Plugin, hookimpl
from palmgate.values import Arrays, Features, Floats, Trait
from palmgate_plugins.matchers.keypoint_pairs import (
    NO_PAIRS,
    Pairs,
    across_core,
    places,
    score_matrix,
    squared_distances,
)


class SvdSgrOptions(Options):
    sgr: bool = True
    """Count only the matches whose geometry agrees. Off, this is the paper's SIFT-SVD baseline."""
    sigma: float = Field(4.0, ge=0.1, le=100)
    """The width of the Gaussian in the proximity matrix, for descriptors of unit length."""
    tolerance_px: float = Field(5.0, gt=0)
    """T: by how much the distance between two points may differ, in a core 128 px high."""
    tolerance_degrees: float = Field(30.0, gt=0, le=180)
    """Tau: by how much the direction from one point to another may differ."""


@dataclass(frozen=True)
class SvdSgr:
    options: SvdSgrOptions
    trait: Trait
    accepts = KEYPOINTS
    largest_gallery = 1000

    def score(self, probes: Sequence[Features], references: Sequence[Features]) -> Floats:
        return score_matrix(self._score, probes, references)

    def correspondences(self, probe: Features, reference: Features) -> Floats:
        return across_core(probe[0], reference[0], self._pairs(probe[0], reference[0]), self.trait)

    def _score(self, probe: Arrays, reference: Arrays) -> int:
        count = len(self._pairs(probe, reference))
        # The pair that the others agree with doesn't count itself.
        return max(count - 1, 0) if self.options.sgr else count

    def _pairs(self, probe: Arrays, reference: Arrays) -> Pairs:
        pairs = svd_pairs(squared_distances(probe, reference), self.options.sigma)
        if not self.options.sgr or not len(pairs):
            return pairs
        agree = agreements(*places(probe, reference, pairs), self.options)
        best = agree.sum(axis=1).argmax()  # Equation 4.
        if not agree[best].any():
            return NO_PAIRS
        return np.vstack([pairs[best], pairs[agree[best]]])


def svd_pairs(s_squared: Floats, sigma: float) -> Pairs:
    """Stage 1: the pairs that are best in their row and column of both S and E, in probe order."""
    if not s_squared.size:
        return NO_PAIRS
    g = np.exp(s_squared.astype(np.float64) / (-2 * sigma**2))  # Equation 1.
    # G is nearly constant: its singular values span up to eight orders of magnitude, and E weighs
    # them all alike. Single precision, or the eigenvectors of G'G, would lose the small ones.
    u, _, vt = np.linalg.svd(g, full_matrices=False)  # Equation 2.
    e = u @ vt  # Equation 3.
    rows, nearest = np.arange(len(g)), s_squared.argmin(axis=1)
    best = (
        (s_squared.argmin(axis=0)[nearest] == rows)
        & (e.argmax(axis=1) == nearest)
        & (e.argmax(axis=0)[nearest] == rows)
    )
    return np.column_stack([rows[best], nearest[best]])


def agreements(in_probe: Floats, in_reference: Floats, options: SvdSgrOptions) -> Floats:
    """Stage 2: at [i, q], for q after i, whether point q lies alike from point i in both images."""
    (length, angle), (other_length, other_angle) = _steps(in_probe), _steps(in_reference)
    turn = np.abs(angle - other_angle)
    as_far = np.abs(length - other_length) < options.tolerance_px
    same_way = np.minimum(turn, 360 - turn) < options.tolerance_degrees
    return np.asarray(np.triu(as_far & same_way, k=1))


def _steps(points: Floats) -> tuple[Floats, Floats]:
    """The distance and the direction in degrees from each point (rows) to each (columns)."""
    x, y = (along - along[:, None] for along in points.T.astype(np.float64))
    return np.sqrt(x * x + y * y), np.degrees(np.arctan2(y, x))


@hookimpl
def palmgate_plugin() -> Plugin:
    summary = "The SGR paper: keypoints matched by SVD, then checked by their geometry"
    return Plugin(Kind.MATCHER, "svd-sgr", summary, SvdSgr, SvdSgrOptions)
