import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palmgate.drawn import DrawnHand
from palmgate.values import Hint, Sighting
from support.finders import KNUCKLE_FINDERS, PALM_FINDERS, finder, seen

pytestmark = pytest.mark.filterwarnings("error")
each_finder = pytest.mark.parametrize("name", PALM_FINDERS + KNUCKLE_FINDERS)
sides = st.sampled_from([1, 2, 47, 48, 49, 101, 640, 2560])


def blobs(rows, columns, channels, grain, hard, seed):
    coarse = np.random.default_rng(seed).integers(0, 256, (grain, grain, channels), np.uint8)
    frame = cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC)
    return cv2.threshold(frame, 160, 255, cv2.THRESH_BINARY)[1] if hard else frame


frames = st.builds(
    blobs,
    sides,
    sides,
    st.sampled_from([1, 3]),
    st.sampled_from([1, 2, 3, 5, 12, 200]),
    st.booleans(),
    st.integers(0, 999),
)


@each_finder
@settings(max_examples=30)
@given(frame=frames)
def test_any_size_and_content_gets_an_answer(name, frame):
    assert isinstance(finder(name).find(frame), Hint | Sighting)


@each_finder
def test_mottled_skin_is_not_a_hand(name):
    # Such as a ready-made crop that is given as a frame.
    crops = (DrawnHand(seed).crop().image for seed in range(3))
    mottled = (blobs(128, 128, 1, 12, False, seed) for seed in range(6))
    assert all(isinstance(finder(name).find(frame), Hint) for frame in (*crops, *mottled))


def test_the_previous_sighting_may_be_from_a_frame_of_another_size():
    photo = DrawnHand(1).photo()
    previous = seen("palm", cv2.resize(photo, None, fx=4, fy=4))
    assert not seen("palm", photo, previous).tracked
