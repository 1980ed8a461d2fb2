import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from palmgate.values import Trait
from palmgate_plugins.matchers import svd_sgr
from support.textures import features, made, related_features


def score(probe, reference, **options):
    return made(svd_sgr, Trait.PALM, **options).score([probe], [reference]).item()


def placed(*points):
    """Keypoints of which the nth is like another image's nth, and like no other."""
    return features(points, np.eye(len(points), 8))


def stage_one_as_printed(one, other):
    m, n = len(one), len(other)
    s = np.array([[math.dist(a, b) for b in other] for a in one])
    g = [[math.exp(-(s[i, j] ** 2) / (2 * 4**2)) for j in range(n)] for i in range(m)]
    u, _, vt = np.linalg.svd(g)
    e = u @ np.eye(m, n) @ vt
    return [
        (i, j)
        for i in range(m)
        for j in range(n)
        if e[i, j] == max(e[i]) == max(e[:, j]) and s[i, j] == min(s[i]) == min(s[:, j])
    ]


def stage_two_as_printed(one, other):
    best = 0
    for i in range(len(one)):
        r = 0
        for q in range(i + 1, len(one)):
            (x, y), (other_x, other_y) = one[q] - one[i], other[q] - other[i]
            stretch = math.hypot(x, y) - math.hypot(other_x, other_y)
            turn = math.degrees(math.atan2(y, x) - math.atan2(other_y, other_x))
            r += abs(stretch) < 5 and abs(math.remainder(turn, 360)) < 30
        best = max(best, r)
    return best


@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 40))
def test_it_scores_as_the_papers_loops_do(seed, count, other_count):
    probe, reference = related_features(seed, count, other_count)
    pairs = stage_one_as_printed(probe[0]["descriptors"], reference[0]["descriptors"])
    one, other = [i for i, _ in pairs], [j for _, j in pairs]
    expected = stage_two_as_printed(probe[0]["points"][one], reference[0]["points"][other])
    assert score(probe, reference, sgr=False) == len(pairs)
    assert score(probe, reference) == expected


def test_a_case_worked_by_hand():
    # From the first point, in the probe and in the reference:
    #   second: 40 px at 0 degrees, 44 px at 0          agrees
    #   third:  30 px at 90,        30 px at 53         turned by 37 degrees
    #   fourth: 50 px at 53,        55 px at 53         5 px longer, which is not less than T
    #   fifth:  20 px at 174,       20 px at -174       agrees: 11 degrees, across the seam
    # So R1 = 2. From the second point only the fifth agrees (60 and 64 px), so R2 = 1.
    probe = placed((30, 10), (70, 10), (30, 40), (60, 50), (10, 12))
    reference = placed((35, 20), (79, 20), (53, 44), (68, 64), (15, 18))
    assert score(probe, reference) == 2
    assert score(probe, reference, sgr=False) == 5
    assert score(probe, reference, tolerance_px=5.1) == 3
    assert score(probe, reference, tolerance_degrees=40) == 3
    shown = made(svd_sgr, Trait.PALM).correspondences(probe, reference) * 128 - 0.5
    assert shown.tolist() == [[30, 10, 35, 20], [70, 10, 79, 20], [10, 12, 15, 18]]


@pytest.mark.parametrize(("last", "pairs"), [(2.0, []), (0.25, [[0, 0]])])
def test_the_svd_vetoes_a_nearest_pair_that_spoils_the_whole(last, pairs):
    # For 2x2, E is largest on its diagonal just when det G > 0, that is when 0.1 + last < 0.4.
    assert svd_sgr.svd_pairs(np.array([[0.1, 0.2], [0.2, last]]), sigma=4).tolist() == pairs


def test_a_point_does_not_agree_with_itself():
    probe, reference = placed((0, 0), (10, 0)), placed((0, 0), (90, 0))
    assert score(probe, reference) == 0
    assert made(svd_sgr, Trait.PALM).correspondences(probe, reference).shape == (0, 4)
