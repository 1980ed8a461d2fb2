from functools import cache

import cv2
import numpy as np
import pytest

from palmgate.drawn import DrawnHand, Pose
from palmgate.values import Hint, Trait
from support.finders import SAME_PLACE, apart, box, finder, moved, rescaled, seen

whole_hand = pytest.mark.parametrize("name", ["knuckle", "knuckle-landmarks"])
close_up = pytest.mark.parametrize("name", ["knuckle", "knuckle-outline"])


@cache
def back(left=False):
    return DrawnHand(1, left).posed(Pose(), trait=Trait.KNUCKLE)


def creases_middle(crop):
    """Where the lines that cross the finger are densest, from 0 to 1 along the core."""
    core = cv2.GaussianBlur(crop.core(128, 64).astype(np.float32), (0, 0), 1)
    lines = abs(cv2.Sobel(core, cv2.CV_32F, 2, 0))[12:-12].mean(axis=0, keepdims=True)
    return cv2.GaussianBlur(lines, (0, 0), 14).argmax() / 128


@whole_hand
@pytest.mark.parametrize("left", [False, True])
def test_each_finger_gives_its_middle_joint_with_the_tip_to_the_right(name, left):
    sighting = seen(name, back(left))
    assert [crop.part for crop in sighting.crops] == ["index", "middle", "ring", "little"]
    cores = [box(corners) for corners in sighting.corners]
    assert np.all(np.diff([core.centre.real for core in cores]) * (-1 if left else 1) > 0)
    assert all(core.across.imag < -0.8 * core.width for core in cores)
    assert all(abs(creases_middle(crop) - 0.5) < 0.25 for crop in sighting.crops)


@whole_hand
def test_the_crops_turn_with_the_hand(name):
    frame, move = moved(back(), 130, zoom=0.9)
    assert apart(seen(name, back()), seen(name, frame), move) < SAME_PLACE


@whole_hand
def test_a_finger_that_is_out_of_view_is_left_out(name):
    little = box(seen(name, back()).corners[3]).centre
    parts = [crop.part for crop in seen(name, back()[:, : round(little.real)]).crops]
    assert parts == ["index", "middle", "ring"]


@whole_hand
def test_hints_for_a_whole_hand(name):
    assert finder(name).find(rescaled(back(), 0.25)[0]) is Hint.TOO_FAR
    assert finder(name).find(DrawnHand(1).photo()) is Hint.WRONG_SIDE


@whole_hand
def test_the_back_of_a_hand_is_followed(name):
    assert seen(name, moved(back(), right=0.01)[0], seen(name, back())).tracked


@close_up
@pytest.mark.parametrize(("seed", "shot"), [(1, 0), (201, 0), (204, 1)])
def test_a_close_up_is_centred_on_its_creases(name, seed, shot):
    # The last two lie square to the frame's edge, which once passed for a fingertip.
    sighting = seen(name, DrawnHand(seed).finger(shot))
    (crop,) = sighting.crops
    assert (crop.part, crop.image.shape) == ("finger", (160, 320))
    assert box(sighting.corners[0]).across.real > 0
    assert abs(creases_middle(crop) - 0.5) < 0.1


@pytest.mark.parametrize("degrees", [20, 90, 160, 180, 250])
def test_a_close_up_keeps_its_direction_at_any_angle(degrees):
    finger = DrawnHand(1).finger()
    turned, move = moved(finger, degrees)
    inner = np.s_[40:-40, 120:-120]  # Small enough that the finger still runs off its edge.
    move[:, 2] -= (120, 40)
    expected, found = seen("knuckle-outline", finger), seen("knuckle-outline", turned[inner])
    assert apart(expected, found, move) < SAME_PLACE


def test_hints_for_a_close_up():
    find, finger = finder("knuckle-outline").find, DrawnHand(1).finger()
    assert find(rescaled(finger, 0.15)[0]) is Hint.TOO_FAR
    assert find(back()) is Hint.NO_HAND
    bar = np.full((480, 640), 30, np.uint8)
    bar[160:320] = 180
    assert (
        find(cv2.add(bar, np.random.default_rng(0).integers(0, 9, bar.shape, "u1"))) is Hint.NO_HAND
    )
