"""A pattern over every picture lets no stranger in, and an owner who doesn't move pays nothing.

tests/benchmarks/test_overlays.py counts the same on many more.
"""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import palmgate
from palmgate.drawn import DrawnHand, Pose
from palmgate.errors import EnrolmentError
from palmgate.images import read_frame
from palmgate.overlay import fits_by_overlay
from palmgate.pipeline import Pipeline, Probe
from palmgate.values import Crop, Trait
from support import EXAMPLES, real_hands
from support.finders import rescaled
from support.overlays import Overlay, overlaid_visit
from support.shots import photo
from support.skins import skin, view
from support.textures import levels


def deceiving(gate, kind, images, cropped=False, saved=lambda image: image):
    """The first overlay of a kind by which the matcher alone would let a stranger in."""
    look, rule = Pipeline(gate.config, cropped).look, gate.recogniser.rule
    for seed in range(40):
        overlay = Overlay(kind, 0.4, seed)
        seen = [look(overlay(images[0])), *(look(saved(overlay(each))) for each in images[1:])]
        if all(isinstance(each, Probe) for each in seen):
            owner, *strangers = (each.features[0] for each in seen)
            if rule.accepts(gate.pipeline.score(strangers, [owner]), 10).any():
                return overlay, seen
    pytest.fail("no overlay is strong enough to show anything")


def assert_kept_out_by_the_vetting(gate, owner, *strangers):
    gate.enroll("owner", owner)
    decisions = [gate.verify("owner", each) for each in strangers]
    assert not any(decisions) and any(each.overlaid for each in decisions)


def photos_of(name, count=5):
    return [read_frame(hand["enroll"][0]) for hand in real_hands(name, count).values()]


@pytest.mark.parametrize("kind", ["tiled text", "tiled logos", "text", "logo", "mesh", "smudges"])
def test_no_stranger_matches_in_a_photo(gate, kind):
    _, seen = deceiving(gate, kind, photos_of("casia-hand"))
    assert_kept_out_by_the_vetting(gate, *seen)
    assert not any(gate.identify(each) for each in seen[1:])
    with pytest.raises(EnrolmentError, match="not all of one hand"):
        gate.enroll("owner", seen)


@pytest.mark.parametrize("config", ["palm.toml", "palm-sift-sgr.toml"])
@pytest.mark.parametrize("kind", ["text", "logo", "scratches"])
def test_no_stranger_matches_in_a_ready_made_crop_with_any_matcher(tmp_path, config, kind):
    with palmgate.open(tmp_path, EXAMPLES / config) as gate:
        _, seen = deceiving(gate, kind, photos_of("tongji-roi"), cropped=True)
        assert_kept_out_by_the_vetting(gate, *seen)


@pytest.mark.parametrize("kind", ["tiled logos", "logo"])
def test_no_stranger_matches_in_a_visit(gate, kind):
    overlay, _ = deceiving(gate, kind, images := photos_of("casia-hand"))
    visits = (overlaid_visit(image, overlay, seed) for seed, image in enumerate(images))
    assert_kept_out_by_the_vetting(gate, *visits)


@pytest.mark.parametrize(
    "saved",
    [
        lambda image: rescaled(image, 0.75)[0],
        lambda image: np.rot90(rescaled(image, 1.1)[0]).copy(),
    ],
    ids=["smaller", "turned"],
)
def test_no_stranger_matches_in_a_photo_that_was_saved_another_way(gate, saved):
    _, seen = deceiving(gate, "tiled logos", photos_of("casia-hand"), saved=saved)
    assert_kept_out_by_the_vetting(gate, *seen)


@pytest.mark.parametrize("cores", [0.6, 0.65, 0.7])
def test_a_pattern_is_found_when_two_palms_lay_far_apart(cores):
    glass = 30 * cv2.GaussianBlur(np.random.default_rng(0).normal(size=(448, 448)), (0, 0), 1.5)
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * 192
    one, other = (
        replace(Crop.cut(levels(skin(seed) + 4 * glass), corners, Trait.PALM), corners=corners)
        for seed, corners in enumerate([square + 40, square + 40 + (cores * 192, 0)])
    )
    assert fits_by_overlay(one, other)


def test_drawn_strangers_under_a_mesh_are_kept_out(gate):
    _, seen = deceiving(gate, "mesh", [photo(seed) for seed in range(4)])
    assert_kept_out_by_the_vetting(gate, *seen)


def test_an_owner_in_the_very_same_place_keeps_the_whole_score(gate):
    first, again = (gate.look(DrawnHand(0).posed(Pose(), moment=n)) for n in range(2))
    gate.enroll("owner", first)
    raw = gate.pipeline.score([again.features[0]], [first.features[0]]).item()
    assert gate.verify("owner", again).score == raw


def test_a_real_owner_whose_hand_lay_in_the_same_place_is_not_doubted(gate):
    for hand in real_hands("casia-hand", 10).values():
        first, later = (gate.look(hand[role][0]).crops[0] for role in ("enroll", "probe"))
        assert not fits_by_overlay(first, replace(later, corners=first.corners))


def test_a_faint_sensor_pattern_does_not_hide_skin_that_fits_elsewhere():
    pattern = np.random.default_rng(0).normal(0, 4, (192, 192))
    one, other = (Crop(levels(view(1, degrees=turn, x=turn / 100) + pattern)) for turn in (0, 6))
    assert not fits_by_overlay(one, other)
