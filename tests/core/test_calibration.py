import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from palmgate.calibration import Calibration, Curve, find_calibration, save_calibration
from palmgate.config import Config
from palmgate.decision import Outcome, Rule
from palmgate.errors import InputError
from palmgate.pipeline import Pipeline
from palmgate.search import Ranking

STRANGERS = {
    "normal": lambda random, count: random.normal(5, 1, count),
    "gumbel": lambda random, count: random.gumbel(5, 1, count),
    "exponential": lambda random, count: random.exponential(2, count),
    "counts": lambda random, count: random.poisson(1.5, count).astype(float),
}
ONE_NINE_A_POINT = Calibration(
    stamps=(), curves=[Curve(source="", pairs=1, scores=(0, 1), nines=(0.3, 1.3), slope=1)]
)


def calibrated(*samples):
    return Calibration(stamps=(), curves=[Curve.fit("simulated", each) for each in samples])


@pytest.mark.parametrize("shape", STRANGERS)
@pytest.mark.parametrize("rate", [1e-2, 1e-5])
def test_the_rate_holds_on_fresh_scores_past_what_was_counted(shape, rate):
    random = np.random.default_rng(1)
    rule = Rule(calibrated(STRANGERS[shape](random, 20_000)), rate)
    accepted = rule.accepts(STRANGERS[shape](random, 2_000_000), 1).mean()
    assert accepted <= rate
    assert accepted >= 1e-3 or rate < 1e-3


@given(st.integers(0, 1000), st.sampled_from(list(STRANGERS)))
def test_a_higher_score_is_never_less_convincing(seed, shape):
    calibration = calibrated(STRANGERS[shape](np.random.default_rng(seed), 1000))
    assert (np.diff(calibration.nines(np.linspace(-5, 50, 500))) >= 0).all()


def test_the_worst_camera_decides():
    scores, points = STRANGERS["normal"](np.random.default_rng(0), 5000), np.arange(20.0)
    both, worse = calibrated(scores, scores + 3), calibrated(scores + 3)
    assert both.nines(points) == pytest.approx(worse.nines(points))


def test_scores_that_never_differ_give_no_calibration():
    with pytest.raises(InputError, match="no scale"):
        Curve.fit("flat", np.zeros(5000))


def test_a_sites_own_calibration_can_only_tighten_a_shipped_one(tmp_path):
    pipeline, scores = Pipeline(Config()), np.linspace(0, 200, 50)
    shipped = find_calibration(pipeline, None).nines(scores)
    lax = STRANGERS["normal"](np.random.default_rng(0), 5000) / 1000 - 1
    save_calibration(calibrated(lax), pipeline, tmp_path)
    assert find_calibration(pipeline, tmp_path).nines(scores) == pytest.approx(shipped, abs=0.01)
    save_calibration(calibrated(lax + 1000), pipeline, tmp_path)
    assert find_calibration(pipeline, tmp_path).nines(scores).max() <= 0


@pytest.mark.parametrize(
    ("scores", "people", "samples", "frames", "outcome"),
    [
        ([], [], 0, 1, Outcome.NO_MATCH),
        ([5.1], [1], 1, 1, Outcome.MATCH),
        ([4.9], [1], 1, 1, Outcome.NO_MATCH),
        ([5.9], [1], 10, 1, Outcome.NO_MATCH),
        ([6.9], [1], 10, 10, Outcome.NO_MATCH),
        ([7.1], [1], 10, 10, Outcome.MATCH),
        ([9, 8.9, 1], [1, 1, 2], 1, 1, Outcome.MATCH),
        ([30, 5.1], [1, 2], 1, 1, Outcome.AMBIGUOUS),
        ([5.1, 4.9], [1, 2], 1, 1, Outcome.AMBIGUOUS),
        ([np.nan], [1], 1, 1, Outcome.NO_MATCH),
    ],
)
def test_hand_worked_decisions(scores, people, samples, frames, outcome):
    ranking = Ranking(np.arange(len(scores)), np.array(people), np.array(scores, float), samples)
    assert Rule(ONE_NINE_A_POINT, 1e-5).judge(ranking, frames) is outcome
