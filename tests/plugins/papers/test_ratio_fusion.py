import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from palmgate.contracts import Fuses
from palmgate.errors import ConfigError
from palmgate.values import Trait
from palmgate_plugins.matchers import ratio_fusion
from support.textures import features, made, related_features


def matcher(**options):
    return made(ratio_fusion, Trait.KNUCKLE, **options)


def at_angles(*degrees, length=2):
    """Keypoints whose descriptors lie on a circle, so that distances go nearly as the angles."""
    descriptors = np.zeros((len(degrees), length))
    descriptors[:, :2] = [(math.cos(a), math.sin(a)) for a in np.radians(degrees)]
    return features([(n, 0) for n in range(len(degrees))], descriptors)


def matches_by_loops(queries, enrolled, ratio):
    queries, enrolled, count = dict(enumerate(queries)), dict(enumerate(enrolled)), 0
    while len(enrolled) > 1:
        claims = {}
        for i, q in queries.items():
            (first, j), (second, _), *_ = sorted((math.dist(q, e), j) for j, e in enrolled.items())
            if first / second < ratio:
                claims.setdefault(j, []).append((first, i))
        if not claims:
            break
        for j, claimants in claims.items():
            del enrolled[j], queries[min(claimants)[1]]
        count += len(claims)
    return count


@given(st.integers(0, 2**32), st.integers(1, 30), st.integers(1, 30), st.sampled_from([0.7, 0.9]))
def test_it_counts_as_plain_loops_do(seed, count, other_count, ratio):
    probe, reference = related_features(seed, count, other_count)
    expected = matches_by_loops(probe[0]["descriptors"], reference[0]["descriptors"], ratio)
    assert matcher(ratio=ratio).score([probe], [reference]).item() == expected


def test_a_case_worked_by_hand():
    # Round 1: 3 and 1 both claim 0, and 1 is closer. 125 lies midway between 100 and 150.
    # Round 2: with 0 gone, 3 has 20 to itself. Round 3: 125 is still midway.
    probe, reference = at_angles(3, 1, 125), at_angles(0, 20, 100, 150)
    assert matcher().score([probe], [reference]).item() == 2
    shown = matcher().correspondences(probe, reference) * (256, 128, 256, 128) - 0.5
    assert shown.tolist() == [[1, 0, 0, 0], [0, 0, 1, 0]]


@pytest.mark.parametrize(("length", "expected"), [(64, [0, 0]), (128, [1, 0]), (531, [1, 1])])
def test_longer_descriptors_have_a_milder_ratio(length, expected):
    references = [at_angles(near, -20, length=length) for near in (15, 17)]  # 0.75 and 0.85.
    assert matcher().score([at_angles(0, length=length)], references).tolist() == [expected]


def test_descriptors_that_differ_only_by_rounding_match_nothing():
    rng = np.random.default_rng(0)
    tied = features(rng.random((50, 2)), rng.random(531) + rng.normal(0, 1e-6, (50, 531)))
    assert matcher().score([tied], [tied]).item() == 0


def test_scores_are_summed_by_weight():
    reference = at_angles(0, 40, 80, 120, 160) * 2
    probe = at_angles(0, 40, 80, 120) + at_angles(0)
    fusion = matcher()
    assert isinstance(fusion, Fuses)
    assert fusion.score_each([probe], [reference]).tolist() == [[[4]], [[1]]]
    assert fusion.weighted([90, 30]).score([probe], [reference]).item() == 0.75 * 4 + 0.25 * 1
    assert fusion.score([probe], [reference]).item() == 2.5
    assert len(fusion.correspondences(probe, reference)) == 5


@pytest.mark.parametrize("weights", [[], [0, 0], [2, -1], [1, math.nan], [1, math.inf], [1]])
def test_unusable_weights_are_refused(weights):
    both = at_angles(0, 40) * 2
    with pytest.raises(ConfigError, match="palmgate calibrate"):
        matcher().weighted(weights).score([both], [both])
