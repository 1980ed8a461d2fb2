from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palmgate.config import Config
from palmgate.drawn import DrawnHand, Pose, empty_scene
from palmgate.pipeline import Pipeline
from palmgate.values import CORE_SIZE_PX, MARGIN, Hint, Trait
from support.victims import fan_degrees


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(Config({}))


@settings(max_examples=8)
@given(st.integers(), st.integers(), st.booleans())
def test_any_seed_and_shot_always_give_the_same_photo(seed, shot, left):
    photo = DrawnHand(seed, left).photo(shot)
    assert (photo.shape, photo.dtype) == ((480, 640, 3), np.uint8)
    assert np.array_equal(photo, DrawnHand(seed, left).photo(shot))
    assert not np.array_equal(photo, DrawnHand(seed, left).photo(shot + 1))


def test_drawing_on_a_frame_spoils_no_later_one():
    empty_scene()[:] = 0
    DrawnHand(1).photo()[:] = 0
    assert empty_scene().all()
    assert DrawnHand(1).photo().all()


@pytest.mark.parametrize("left", [False, True])
def test_the_models_see_the_right_side_of_the_right_hand(pipeline, left):
    hand = DrawnHand(2, left)
    joints = pipeline.finder.find(hand.photo()).landmarks
    assert (joints[4, 0] < joints[20, 0]) == left
    assert pipeline.finder.find(hand.photo(trait=Trait.KNUCKLE)) is Hint.WRONG_SIDE


def test_the_empty_scene_has_no_hand(pipeline):
    assert pipeline.look(empty_scene()) is Hint.NO_HAND


def test_a_hand_out_of_the_frame_leaves_the_wall():
    assert DrawnHand(1).posed(Pose(x_mm=900)).max() < 100


def test_in_a_film_the_fingers_open_and_close(pipeline):
    frames = islice(DrawnHand(3).film(fps=5), 10)
    fans = [fan_degrees(pipeline.finder.find(frame).landmarks) for frame in frames]
    assert min(fans) < 12
    assert max(fans) > 28


@pytest.mark.parametrize("trait", Trait)
def test_a_crop_is_in_the_canonical_frame(trait):
    crop = DrawnHand(4).crop(trait=trait)
    assert crop.margin == MARGIN
    assert crop.image.shape[::-1] == tuple(side * (1 + 2 * MARGIN) for side in CORE_SIZE_PX[trait])


def test_shots_of_a_hand_match_and_other_hands_do_not(gate):
    hands = [DrawnHand(seed, left) for seed in (10, 11) for left in (False, True)]
    for number, hand in enumerate(hands):
        gate.enroll(f"hand {number}", [hand.photo(0)])
    for number, hand in enumerate(hands):
        assert gate.identify(hand.photo(1)).person == f"hand {number}"
    assert not gate.identify(DrawnHand(12).photo())
    assert not gate.verify("hand 0", cv2.flip(hands[1].photo(), 1))
