"""A sample of each real set. The whole sets are in tests/benchmarks/test_finding.py."""

import cv2
import numpy as np
import pytest

from palmgate.values import Hint, grey
from support import real_hands
from support.clutter import pasted
from support.finders import SAME_PLACE, apart, finder, rescaled, seen
from support.switching import ORDERS, enrolled_then_switched
from support.views import OTHER_SCANNERS, at_size


def frames(name, count):
    paths = [hand["enroll"][0] for hand in real_hands(name).values()]
    for path in paths[:: len(paths) // count][:count]:
        frame = cv2.imread(str(path), cv2.IMREAD_ANYCOLOR)
        yield rescaled(frame, min(1, 800 / frame.shape[1]))[0]


def test_both_ways_agree_on_real_palms():
    for frame in frames("casia-hand", 20):
        assert apart(seen("palm-valleys", frame), seen("palm-landmarks", frame)) < SAME_PLACE


@pytest.mark.parametrize("name", ["polyu-scan", "polyu-nir-scan"])
def test_the_model_does_not_mislead_the_default_on_a_scanner(name):
    for frame in frames(name, 25):
        assert apart(seen("palm-valleys", frame), seen("palm", frame)) < SAME_PLACE / 2


def test_the_valleys_of_an_infrared_palm_stay_put_on_other_scanners():
    for frame in frames("polyu-nir-scan", 12):
        plain = seen("palm-valleys", frame)
        for change in OTHER_SCANNERS.values():
            changed, move = change(frame)
            assert apart(plain, seen("palm-valleys", changed), move) < SAME_PLACE


def test_a_near_palm_is_placed_while_it_fits_and_then_is_too_near():
    hints = []
    for photo in frames("11k-palm", 10):
        plain = seen("palm", photo)
        frame, move = at_size(photo, plain, 250)
        assert apart(plain, seen("palm", frame), move) < SAME_PLACE
        hints.append(finder("palm").find(at_size(photo, plain, 420)[0]))
    assert hints.count(Hint.TOO_NEAR) >= 6


def test_real_palms_are_found_on_clutter_and_in_faint_grey():
    rng = np.random.default_rng(0)
    for photo in frames("11k-palm", 12):
        plain, (frame, move) = seen("palm", photo), pasted(photo, rng)
        assert apart(plain, seen("palm", frame), move) < SAME_PLACE
        assert apart(plain, seen("palm", grey(photo) // 4 + 90)) < SAME_PLACE


@pytest.mark.parametrize(
    ("name", "right", "wrong"), [("11k-palm", "palm", "knuckle"), ("11k-back", "knuckle", "palm")]
)
def test_each_side_is_told_from_the_other(name, right, wrong):
    for frame in frames(name, 10):
        seen(right, frame)
        assert finder(wrong).find(frame) is Hint.WRONG_SIDE


@pytest.mark.parametrize("order", ORDERS)
def test_a_hand_enrolled_one_way_verifies_the_other_way(order, tmp_path):
    hands = real_hands("casia-hand", 5)
    with enrolled_then_switched(tmp_path, hands, order) as gate:
        assert all(gate.verify(name, hand["probe"][0]).accepted for name, hand in hands.items())
