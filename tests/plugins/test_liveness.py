from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from palmgate.config import Config
from palmgate.contracts import Finding
from palmgate.drawn import DrawnHand, Pose
from palmgate.plugin import Kind
from palmgate.values import Hint, Trait, grey
from palmgate_plugins.liveness import finger_motion
from palmgate_plugins.liveness.gaps import Gaps, measure
from palmgate_plugins.liveness.ladder import rungs
from palmgate_plugins.liveness.strokes import Stroke, Strokes
from support import finders

OPENING = [0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1]
THERE_AND_BACK = OPENING + OPENING[::-1]


@cache
def finder():
    return Config({}).choice(Kind.ROI).create()


@cache
def seen(spread, seed=5):
    frame = DrawnHand(seed).posed(Pose(spread))
    return frame, replace(finder().find(frame), tracked=True)


def findings(moments, fps=10):
    check = Config({}).choice(Kind.LIVENESS).create().begin()
    return [check.observe(*moment, number / fps) for number, moment in enumerate(moments)]


def passes(moments, fps=10):
    return Finding.NO_OBJECTION in findings(moments, fps)


def strokes_in(levels):
    strokes = Strokes()
    for number, level in enumerate(levels):
        gaps = np.broadcast_to(level, 3)
        strokes.add(Gaps(gaps, gaps, np.ones(4), 1), number / 15)
    return strokes.made


@cache
def knuckles(spread):
    frame = DrawnHand(5).posed(Pose(spread), trait=Trait.KNUCKLE)
    return frame, replace(finders.seen("knuckle", frame), tracked=True)


def test_spreading_passes_though_a_fist_is_asked_for():
    told = findings(map(seen, THERE_AND_BACK))
    assert list(dict.fromkeys(told)) == [Finding.CLOSE_HAND, Finding.NO_OBJECTION]


@pytest.mark.parametrize(
    ("spreads", "prompts"),
    [
        (THERE_AND_BACK, [Finding.OPEN_FINGERS, Finding.CLOSE_FINGERS]),
        (OPENING[::-1] + OPENING, [Finding.CLOSE_FINGERS, Finding.OPEN_FINGERS]),
    ],
)
def test_the_back_of_a_hand_is_led_there_and_back_from_either_end(spreads, prompts):
    told = findings(map(knuckles, spreads))
    assert list(dict.fromkeys(told)) == [*prompts, Finding.NO_OBJECTION]


def test_one_stroke_is_not_enough():
    assert not passes(map(seen, OPENING + [1] * 5))


def test_someone_who_moved_too_fast_is_asked_to_go_back():
    told = findings(map(knuckles, [0] + [1] * 20))
    assert (told[1], told[-1]) == (Finding.OPEN_FINGERS, Finding.CLOSE_FINGERS)


def test_a_grey_camera_serves():
    assert passes((grey(frame), sighting) for frame, sighting in map(seen, THERE_AND_BACK))


@pytest.mark.parametrize("place", range(len(THERE_AND_BACK)))
def test_any_one_frame_may_be_blurred(place):
    moments = [seen(spread) for spread in THERE_AND_BACK]
    moments[place] = moments[place][0], Hint.BLURRED
    assert passes(moments)


@pytest.mark.parametrize("change", [{"landmarks": None}, {"tracked": False}, {"crops": ()}])
def test_a_check_that_cannot_run_never_passes(change):
    moments = map(seen, THERE_AND_BACK * 2)
    assert not passes((frame, replace(sighting, **change)) for frame, sighting in moments)


@pytest.mark.parametrize("landmarks", [True, False])
def test_movement_before_a_break_in_the_track_is_forgotten(landmarks):
    frame, sighting = seen(1)
    afresh = replace(sighting, tracked=False, landmarks=sighting.landmarks if landmarks else None)
    assert not passes([*map(seen, OPENING), (frame, afresh), *map(seen, OPENING[::-1])])


def test_movement_before_a_long_lapse_is_forgotten():
    lapse = [(seen(1)[0], Hint.NO_HAND)] * 8
    assert not passes([*map(seen, OPENING), *lapse, *map(seen, OPENING[::-1])])


def test_a_clock_that_runs_backwards_passes_nothing():
    assert not passes(map(seen, THERE_AND_BACK), fps=-10)


def test_only_frames_of_the_skin_that_moved_are_vouched_for():
    told = findings([*map(seen, THERE_AND_BACK), seen(0.1, seed=6), seen(0.1)])
    assert [each is Finding.NO_OBJECTION for each in told[-3:]] == [True, False, True]


@pytest.mark.parametrize("shown", ["open hand", "closed hand", "blank", "noise"])
def test_landmarks_that_move_over_a_still_picture_do_not_pass(shown):
    frame = {
        "open hand": seen(1)[0],
        "closed hand": seen(0)[0],
        "blank": np.full((480, 640), 180, np.uint8),
        "noise": np.random.default_rng(0).integers(0, 256, (480, 640), np.uint8),
    }[shown]
    assert not passes((frame, seen(spread)[1]) for spread in THERE_AND_BACK * 2)


@given(st.floats(0.6, 1.3), st.floats(0.7, 1), st.floats(-0.25, 0.25), st.booleans())
def test_squeezing_a_picture_leaves_the_gaps_as_they_were(across, along, shear, mirrored):
    frame, sighting = seen(0.8)
    linear = np.array([[-across if mirrored else across, shear], [0, along]])
    matrix = np.column_stack([linear, (320, 240) - linear @ (320, 240)])
    squeezed = cv2.warpAffine(frame, matrix, (640, 480))
    gaps = measure(squeezed, cv2.transform(sighting.landmarks[None], matrix)[0])
    assert gaps.seen == pytest.approx(measure(frame, sighting.landmarks).seen, rel=0.1)


@pytest.mark.filterwarnings("error")
@given(arrays(np.float32, (21, 2), elements=st.floats(-1e4, 1e4, width=32) | st.just(np.nan)))
def test_any_landmarks_give_gaps_or_nothing(landmarks):
    gaps = measure(seen(1)[0], landmarks)
    assert gaps is None or not (gaps.seen <= 0).any()


@given(st.floats(1, 3), st.floats(1, 3), st.lists(arrays(bool, 3), max_size=30))
def test_no_mixture_of_two_poses_is_a_stroke(first, second, choices):
    assert not strokes_in(np.where(choice, first, second) for choice in choices)


def test_a_stroke_takes_two_gaps():
    levels = np.geomspace(1.1, 1.8, 6)
    assert strokes_in([level, level, 1.1] for level in levels) == {Stroke.OPENING}
    assert not strokes_in([level, 1.1, 1.1] for level in levels)


def test_three_photos_of_spreading_do_not_pass():
    assert not passes(map(seen, [0, 0.6, 1, 0.6] * 6))


@pytest.mark.parametrize(("crispness", "poses"), [(1, 5), (0.6, 3)])
def test_poses_with_faint_edges_are_not_counted(crispness, poses):
    levels = zip(np.geomspace(1.1, 1.8, 5), [1, crispness, 1, crispness, 1], strict=True)
    frames = [Gaps(np.full(3, gap), np.full(3, gap), np.ones(4), crisp) for gap, crisp in levels]
    assert rungs(frames) == poses


def test_one_hand_cannot_spread_for_another():
    moments = [*map(seen, OPENING), *(seen(spread, seed=6) for spread in OPENING[::-1])]
    assert not passes(moments)


def test_only_so_many_frames_are_remembered(monkeypatch):
    monkeypatch.setattr(finger_motion, "MOST_VOUCHED", 5)
    check = finger_motion.FingerMotion().begin()
    for number, spread in enumerate(THERE_AND_BACK * 2):
        check.observe(*seen(spread), number / 10)
    assert sorted(check.vouched) == [2.3, 2.4, 2.5, 2.6, 2.7]


@pytest.mark.filterwarnings("error")
@given(st.lists(st.integers(0, 2**32 - 1), min_size=8, max_size=8), st.floats(1, 300))
def test_wild_landmarks_neither_pass_nor_raise(seeds, error_px):
    frame, sighting = seen(1)
    errors = (np.random.default_rng(seed).normal(0, error_px, (21, 2)) for seed in seeds)
    assert not passes((frame, replace(sighting, landmarks=sighting.landmarks + e)) for e in errors)
