import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from palmgate.evaluation import metrics


def trial(seed, probes=40, hands=8, step=0.5):
    """Scores on a coarse grid, so that many tie."""
    random = np.random.default_rng(seed)
    genuine = (np.arange(probes) % hands)[:, None] == np.arange(hands)
    return np.round((random.normal(size=genuine.shape) + 1.5 * genuine) / step) * step, genuine


@pytest.mark.reference
@given(st.integers(0, 10_000), st.sampled_from([1e-9, 0.5, 2.0]))
def test_rates_agree_with_scikit_learn_ties_included(seed, step):
    from scipy.optimize import brentq
    from sklearn.metrics import roc_curve

    scores, genuine = trial(seed, step=step)
    scores[0] = np.nan
    rates = metrics.error_rates(scores, genuine)
    lowest = np.nan_to_num(scores, nan=-99)
    accepts, hits, _ = roc_curve(genuine.ravel(), lowest.ravel(), drop_intermediate=False)
    np.testing.assert_allclose(rates.false_accepts[::-1], accepts, atol=1e-12)
    np.testing.assert_allclose(rates.false_rejects[::-1], 1 - hits, atol=1e-12)
    crossing = brentq(lambda rate: 1 - rate - np.interp(rate, accepts, hits), 0, 1)
    assert rates.equal_error_rate == pytest.approx(crossing, abs=1e-9)


@pytest.mark.reference
@pytest.mark.parametrize("rank", [1, 3])
def test_cumulative_match_agrees_with_scikit_learn(rank):
    from sklearn.metrics import top_k_accuracy_score

    scores, genuine = trial(0, step=1e-9)
    expected = top_k_accuracy_score(genuine.argmax(axis=1), scores, k=rank)
    assert metrics.cumulative_match(scores, genuine)[rank - 1] == pytest.approx(expected)


def test_ties_and_refusals_count_against_the_recogniser():
    scores = np.array([[3, 1, 1], [2, 2, 1], [np.nan] * 3, [9, 9, 9]])
    genuine = np.eye(4, 3, dtype=bool)
    assert metrics.cumulative_match(scores, genuine) == pytest.approx([1 / 3, 2 / 3, 1])
    assert metrics.error_rates(np.full((3, 3), np.nan), genuine[:3]).equal_error_rate == 0.5
    assert metrics.error_rates(np.eye(3), genuine[:3]).equal_error_rate == 0


def test_the_interval_narrows_with_people_and_not_with_repeats():
    def interval(scores, genuine, people):
        low, high = metrics.equal_error_interval(scores, genuine, people)
        assert low < metrics.error_rates(scores, genuine).equal_error_rate < high
        return high - low

    scores, genuine = trial(1)
    few = interval(scores, genuine, np.arange(40))
    repeated = interval(np.tile(scores, (10, 1)), np.tile(genuine, (10, 1)), np.arange(400) % 40)
    assert repeated == pytest.approx(few)
    assert interval(*trial(1, probes=400), np.arange(400)) < few / 2
