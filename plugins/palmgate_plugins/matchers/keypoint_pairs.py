"""What the keypoint matchers share. A pair is a probe's point and a reference's, by number."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from palmgate.values import Arrays, Features, Floats, Trait
from palmgate_plugins.extractors.keypoints import frame_size

Pairs: TypeAlias = NDArray[Any]
"""(K, 2) integers: the row of a probe's point, and the row of the reference's that it matched."""

NO_PAIRS: Pairs = np.empty((0, 2), np.intp)


def squared_distances(probe: Arrays, reference: Arrays) -> Floats:
    """Between each of the probe's descriptors (rows) and each of the reference's (columns)."""
    # At unit length, |a - b|^2 = 2 - 2 a.b.
    distances: Floats = probe["descriptors"] @ reference["descriptors"].T
    distances *= -2
    distances += 2
    return distances


def score_matrix(
    score: Callable[[Arrays, Arrays], int],
    probes: Sequence[Features],
    references: Sequence[Features],
    extractor: int = 0,
) -> Floats:
    """The (probes, references) scores on one extractor's features, each pair by itself."""
    scores = [score(p[extractor], r[extractor]) for p in probes for r in references]
    return np.array(scores, np.float64).reshape(len(probes), len(references))


def places(probe: Arrays, reference: Arrays, pairs: Pairs) -> tuple[Floats, Floats]:
    """The x, y of the paired points, in the probe and in the reference."""
    return probe["points"][pairs[:, 0]], reference["points"][pairs[:, 1]]


def across_core(probe: Arrays, reference: Arrays, pairs: Pairs, trait: Trait) -> Floats:
    """The pairs as `Explains` gives them."""
    size = np.array(frame_size(trait))
    return np.hstack([(points + 0.5) / size for points in places(probe, reference, pairs)])
