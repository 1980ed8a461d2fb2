from functools import cache
from itertools import islice

import cv2
import numpy as np
import pytest

from palmgate.drawn import DrawnHand, Pose, empty_scene
from palmgate.values import Hint, Trait, grey
from palmgate_plugins.roi.box import Box
from palmgate_plugins.roi.hand import Hand
from palmgate_plugins.roi.networks import Network
from palmgate_plugins.roi.palm_frame import palm_sighting
from palmgate_plugins.roi.scene import Scene
from support.clutter import clutter, cut_out, pasted
from support.finders import PALM_FINDERS, SAME_PLACE, apart, box, finder, moved, rescaled, seen
from support.views import at_size, backlit

each_finder = pytest.mark.parametrize("name", PALM_FINDERS)
with_models = pytest.mark.parametrize("name", ["palm", "palm-landmarks"])


@cache
def photo(left=False, spread=0.8):
    return DrawnHand(1, left).posed(Pose(spread=spread))


@pytest.fixture
def passes(monkeypatch):
    """The side of each picture that a model is shown: 192 for the detector, 224 for landmarks."""
    sides, run = [], Network.run

    def counted(network, view, **options):
        sides.append(len(view))
        return run(network, view, **options)

    monkeypatch.setattr(Network, "run", counted)
    return sides


@each_finder
@pytest.mark.parametrize("left", [False, True])
def test_all_finders_cut_the_same_upright_unmirrored_palm(name, left):
    sighting = seen(name, photo(left))
    top_left, top_right, bottom_right, _ = sighting.corners[0]
    assert top_right[0] - top_left[0] > 80
    assert bottom_right[1] - top_right[1] > 80
    assert sighting.crops[0].image.shape == (240, 240)
    assert apart(sighting, seen("palm", photo(left))) < SAME_PLACE / 2


@each_finder
@pytest.mark.parametrize("degrees", [50, 90, 180, 305])
def test_the_crop_turns_with_the_hand(name, degrees):
    frame, move = moved(photo(), degrees, zoom=0.9)
    assert apart(seen(name, photo()), seen(name, frame), move) < SAME_PLACE / 2


@each_finder
@pytest.mark.parametrize("zoom", [0.75, 4])
def test_the_frames_size_does_not_move_the_crop(name, zoom):
    frame, move = rescaled(photo(), zoom)
    assert apart(seen(name, photo()), seen(name, frame), move) < SAME_PLACE / 2


@each_finder
@pytest.mark.parametrize(
    "change", [lambda a: a // 3, grey, lambda a: grey(a) // 4 + 90], ids=["dim", "grey", "faint"]
)
def test_the_light_does_not_move_the_crop(name, change):
    assert apart(seen(name, photo()), seen(name, change(photo()))) < SAME_PLACE / 2


@with_models
def test_closing_the_fingers_does_not_move_the_crop(name):
    assert apart(seen(name, photo(spread=1)), seen(name, photo(spread=0))) < SAME_PLACE / 2


@each_finder
def test_grey_in_three_channels_gives_the_same_crop(name):
    frame = grey(photo())
    thrice = cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR)
    assert np.array_equal(seen(name, frame).crops[0].image, seen(name, thrice).crops[0].image)


@pytest.mark.parametrize("seed", range(6))
def test_a_hand_is_found_on_clutter(seed):
    frame, move = pasted(photo(left=seed % 2 == 1), np.random.default_rng(seed))
    assert apart(seen("palm", photo(left=seed % 2 == 1)), seen("palm", frame), move) < SAME_PLACE


@each_finder
def test_clutter_alone_is_no_hand(name):
    rng = np.random.default_rng(0)
    assert {finder(name).find(clutter(rng)) for _ in range(8)} == {Hint.NO_HAND}


@pytest.mark.parametrize("name", ["palm", "palm-valleys"])
def test_a_scanner_needs_no_fingertips_and_its_window_leaves_no_line(name):
    whole = seen("palm-valleys", photo())
    core = box(whole.corners[0])
    top, bottom = (round(core.place(y * 1j).imag) for y in (-1.0, 0.35))
    scan = grey(photo())
    scan[:top] = scan[bottom:] = 20
    sighting = seen(name, scan)
    assert apart(whole, sighting) < SAME_PLACE
    assert sighting.crops[0].image[-20:, 60:180].min() > 60


@pytest.mark.parametrize("name", ["palm", "palm-valleys"])
@pytest.mark.parametrize("ring", [False, True])
def test_an_infrared_scanner_with_shining_parts_and_dim_fingers(name, ring):
    whole = seen("palm-valleys", photo())
    core = box(whole.corners[0])
    window = core.part(-0.1j, 1.6)
    skin = window.sample(cut_out(photo()), 300) > 0
    scan = np.where(skin, 140, 12).astype(np.uint8)
    scan[:55][skin[:55]] = 75
    scan[260:] = 66
    if ring:
        scan[44:50, 150:] = 12
    found = box(seen(name, scan).corners[0])
    found = window.part(found.centre / 300 - 0.5 - 0.5j, found.across / 300)
    assert core.distance(found) < SAME_PLACE


@with_models
def test_a_backlit_hand_keeps_its_landmarks(name):
    frame, move = pasted(photo(), np.random.default_rng(0))
    mask = cv2.warpAffine(cut_out(photo()), move, frame.shape[1::-1])
    sighting = seen(name, backlit(frame, mask=mask)[0])
    assert sighting.landmarks is not None
    assert apart(seen(name, photo()), sighting, move) < SAME_PLACE


def test_what_lies_beyond_the_frame_is_smooth():
    edge = round(box(seen("palm", photo()).corners[0]).place(0.3j).imag)
    rng = np.random.default_rng(0)
    frame = photo()[:edge].copy()
    frame[-1] = rng.integers(0, 256, frame[-1].shape)  # Repeating this row would draw stripes.
    beyond = seen("palm", frame).crops[0].image[-25:].astype(int)
    assert abs(np.diff(beyond, axis=1)).mean() < 1


@each_finder
def test_framing_hints(name):
    find = finder(name).find
    assert find(empty_scene()) is Hint.NO_HAND
    assert find(moved(photo(), zoom=0.35)[0]) is Hint.TOO_FAR
    assert find(photo() // 60) is Hint.TOO_DARK
    assert find(cv2.convertScaleAbs(photo(), alpha=8, beta=200)) is Hint.TOO_BRIGHT


@with_models
def test_a_palm_that_the_frame_cuts_in_two_is_out_of_view(name):
    edge = round(box(seen(name, photo()).corners[0]).centre.imag)
    assert finder(name).find(photo()[:edge]) is Hint.OUT_OF_VIEW


@with_models
def test_a_tiny_hand_is_too_far(name):
    assert finder(name).find(at_size(photo(), seen(name, photo()), 16)[0]) is Hint.TOO_FAR


def test_an_unusable_hand_that_would_not_fit_in_the_middle_is_too_near():
    hand = Hand(100 * np.exp(1j * np.arange(21)), presence=1, facing=-1)
    scene = Scene(photo())
    assert palm_sighting(scene, Box(320 + 400j, 100)) is Hint.OUT_OF_VIEW
    assert palm_sighting(scene, Box(320 + 400j, 250)) is Hint.TOO_NEAR
    assert palm_sighting(scene, Box(320 + 100j, 100), hand) is Hint.WRONG_SIDE
    assert palm_sighting(scene, Box(320 + 100j, 250), hand) is Hint.TOO_NEAR


def test_a_wall_in_the_colour_of_skin_is_not_too_near():
    for seed in range(6):
        shades = np.random.default_rng(seed).uniform(0.85, 1.15, (12, 16, 1)) * (120, 150, 190)
        wall = cv2.resize(shades.astype(np.uint8), (640, 480), interpolation=cv2.INTER_CUBIC)
        cv2.rectangle(wall, (80 * seed, 100), (80 * seed + 150, 500), (40, 40, 40), 4)
        assert finder("palm").find(wall) is Hint.NO_HAND


@with_models
@pytest.mark.parametrize("left", [False, True])
def test_the_back_of_a_hand_is_the_wrong_side(name, left):
    assert finder(name).find(DrawnHand(1, left).photo(0, Trait.KNUCKLE)) is Hint.WRONG_SIDE


@with_models
def test_a_moving_hand_is_followed_with_one_pass_a_frame(name, passes):
    first, *rest = islice(DrawnHand(1).film(), 9)
    sighting = seen(name, first)
    assert not sighting.tracked
    for frame in rest:
        passes.clear()
        sighting = seen(name, frame, sighting)
        assert sighting.tracked
        assert sighting.landmarks.shape == (21, 2)
        assert passes == [224]
    assert apart(sighting, seen(name, rest[-1])) < SAME_PLACE / 2


@with_models
def test_a_hand_that_jumps_or_is_swapped_was_not_followed(name):
    before = seen(name, moved(photo(), right=-0.2)[0])
    assert not seen(name, moved(photo(), right=0.2)[0], before).tracked
    assert not seen(name, moved(photo(left=True), right=-0.2)[0], before).tracked
    assert finder(name).find(empty_scene(), before) is Hint.NO_HAND


def test_a_hand_that_turns_over_while_followed_is_the_wrong_side():
    back = DrawnHand(1).posed(Pose(), trait=Trait.KNUCKLE)
    assert finder("palm").find(rescaled(back, 0.5)[0], seen("palm", photo())) is Hint.WRONG_SIDE


def test_an_empty_scene_costs_no_pass_and_a_plain_hand_two(passes):
    finder("palm").find(empty_scene())
    assert passes == []
    finder("palm").find(photo())
    assert passes == [192, 224]
