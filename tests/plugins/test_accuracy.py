"""The default recogniser on a slice of each real set, so that a regression fails."""

import cv2
import numpy as np
import pytest

from palmgate.config import Config, load_config
from palmgate.evaluation.conditions import Condition
from palmgate.evaluation.dataset import load_dataset
from palmgate.evaluation.scoring import evaluate
from palmgate.evaluation.summary import summarise
from palmgate.images import read_frame
from palmgate.pipeline import Pipeline, Probe
from palmgate.values import grey
from support import EXAMPLES, real_hands, real_set


def figures(name, hands, config=None, condition=Condition.CLEAN):
    dataset = load_dataset(real_set(name), name.endswith("-roi"), hands)
    config = load_config(EXAMPLES / config) if config else Config()
    return summarise(evaluate(config, dataset, condition=condition))


@pytest.mark.parametrize(
    ("name", "hands", "config", "most_rejects"),
    [
        ("tongji-roi", 30, None, 0.005),
        ("iitd-roi", 40, None, 0.025),
        ("polyu-loose-roi", 15, None, 0.04),
        ("casia-hand", 15, None, 0.015),
        ("polyu-scan", 15, None, 0.025),
        ("11k-palm", 15, None, 0.05),
        ("polyu-nir-scan", 10, None, 0),
        ("casia-vein-hand", 10, None, 0.04),
        ("polyu-knuckle-roi", 15, "knuckle.toml", 0.025),
    ],
)
def test_owners_get_in_and_strangers_do_not(name, hands, config, most_rejects):
    summary = figures(name, hands, config)
    made = summary.decisions
    assert made.false_rejects <= most_rejects * summary.genuine_pairs
    assert (made.false_accepts, made.misnamed, made.strangers_named) == (0, 0, 0)


@pytest.mark.parametrize("condition", list(Condition)[1:])
def test_a_poor_camera_lets_no_stranger_in(condition):
    made = figures("iitd-roi", 15, condition=condition).decisions
    assert (made.false_accepts, made.misnamed, made.strangers_named) == (0, 0, 0)


def test_patterns_an_average_and_the_other_hand_match_nobody(gate):
    hands = real_hands("iitd-roi", 40)
    images = {name: [read_frame(path) for path in hand["enroll"]] for name, hand in hands.items()}
    look = Pipeline(gate.config, cropped=True).look
    for name, own in images.items():
        gate.enroll(name, look(own[0]))
    y, x = np.indices((150, 150))
    fakes = [np.full((150, 150), 128), np.random.default_rng(0).normal(128, 30, (150, 150))]
    fakes += [128 + 40 * np.sin((x * a + y * b) / c) for a, b in np.ndindex(3, 3) for c in (2, 4)]
    fakes += [np.mean([own[1] for name, own in images.items() if side in name], 0) for side in "lr"]
    fakes += [cv2.flip(own[1], 1) for own in images.values()]
    seen = [look(np.clip(fake, 0, 255).astype(np.uint8)) for fake in fakes]
    probes = [each for each in seen if isinstance(each, Probe)]
    assert len(probes) > len(images)
    for probe in probes:
        best = gate.recogniser.rank(probe, gate.recogniser.samples.index()).people[0]
        assert not gate.verify(gate.people.with_id(int(best)).name, probe).accepted


@pytest.mark.parametrize("name", ["casia-hand", "polyu-scan"])
def test_marks_on_the_glass_let_no_stranger_in(gate, name):
    frames = [grey(read_frame(hand["enroll"][0])) for hand in real_hands(name, 16).values()]
    marks = cv2.GaussianBlur(np.random.default_rng(0).normal(size=frames[0].shape), (0, 0), 1.5)
    marks *= 7 / marks.std()
    probes = [gate.look(np.clip(frame + marks, 0, 255).astype(np.uint8)) for frame in frames]
    probes = [each for each in probes if isinstance(each, Probe)]
    assert len(probes) > 10
    for owner in probes[:6]:
        gate.enroll("owner", owner)
        assert [probe for probe in probes if gate.verify("owner", probe)] == [owner]
        gate.remove("owner")
