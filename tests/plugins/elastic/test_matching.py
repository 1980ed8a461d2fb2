import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from palmgate.contracts import Explains, Shortlists
from palmgate.drawn import DrawnHand
from palmgate.values import Trait
from palmgate_plugins.extractors.creases import MAP_SIZES
from palmgate_plugins.matchers.elastic.comparison import HOPELESS_SCORE, SETTINGS
from palmgate_plugins.matchers.elastic.evidence import total
from support.skins import OWNERS_ABOVE, STRANGERS_BELOW, extractor, features, matcher, scores, view
from support.textures import levels

DOWN, ACROSS = np.indices((192, 192))


def test_the_matcher_takes_what_the_extractor_makes_and_can_search_and_explain():
    assert matcher().accepts == extractor().kind
    assert isinstance(matcher(), Shortlists)
    assert isinstance(matcher(), Explains)


@pytest.mark.parametrize("trait", Trait)
def test_drawn_hands_match_themselves_and_no_other_nor_their_owners_other_hand(trait):
    hands = [DrawnHand(seed, left) for seed in range(3) for left in (False, True)]
    probes, references = (
        [(extractor(trait).extract(hand.crop(shot, trait)),) for hand in hands] for shot in (0, 1)
    )
    matrix = matcher(trait).score(probes, references)
    assert matrix.diagonal().min() > OWNERS_ABOVE
    assert matrix[~np.eye(len(hands), dtype=bool)].max() < STRANGERS_BELOW


@given(
    x=st.floats(-0.2, 0.2),
    y=st.floats(-0.2, 0.2),
    degrees=st.floats(-14, 14),
    zoom=st.floats(0.88, 1.14),
    bend_px=st.floats(0, 4),
)
def test_a_palm_matches_in_any_usual_pose(**pose):
    assert scores([view(1, **pose)], [view(1)]) > OWNERS_ABOVE


@pytest.mark.parametrize(
    ("trait", "pose"),
    [
        (Trait.PALM, {"x": 0.35, "y": -0.35}),
        (Trait.PALM, {"zoom": 1.25, "x": 0.1}),
        (Trait.PALM, {"zoom": 0.8, "y": 0.1}),
        (Trait.KNUCKLE, {"x": 0.25, "y": 0.2, "degrees": 6, "bend_px": 3}),
    ],
)
def test_a_badly_placed_crop_still_matches(trait, pose):
    assert scores([view(1, trait, **pose)], [view(1, trait)], trait) > OWNERS_ABOVE


def test_bending_wins_back_most_of_the_score():
    straight, bent = scores([view(1, x=0.01), view(1, bend_px=5)], [view(1)])
    assert bent > 0.7 * straight


def with_deep_lines(image):
    lines = np.zeros(image.shape, np.uint8)
    for centre, axes in [((0, 0), (170, 60)), ((190, 200), (150, 110)), ((190, 190), (90, 90))]:
        cv2.ellipse(lines, centre, axes, 0, 0, 360, 255, 3, cv2.LINE_AA)
    return image * (1 - lines / 400)


def compressed(image):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 10])[1], 0)


SHARED_FAULTS = {
    "blur": lambda image: cv2.GaussianBlur(image, (0, 0), 4),
    "glare": lambda image: image * 1.95,
    "jpeg": compressed,
    "flicker": lambda image: image * (1 + 0.2 * np.sin(DOWN / 2)),
    "black corner": lambda image: image * (DOWN + ACROSS > 90),
    "sensor pattern": lambda image: image * np.random.default_rng(0).normal(1, 0.04, image.shape),
}


@pytest.mark.parametrize("fault", SHARED_FAULTS.values(), ids=SHARED_FAULTS)
def test_what_both_crops_share_makes_no_stranger_alike(fault):
    references = [fault(view(seed)) for seed in range(6)]
    stranger = scores([fault(view(seed)) for seed in range(6, 12)], references).max()
    owner = scores([fault(view(0, x=0.04, degrees=3))], references[:1])
    assert stranger < STRANGERS_BELOW
    assert owner > max(2 * stranger, 1)


def test_the_very_same_deep_lines_count_for_little_beside_the_skin_between_them():
    palms = [with_deep_lines(view(seed)) for seed in range(12)]
    owner = scores([with_deep_lines(view(0, x=0.005, y=0.005))], palms[:1])
    assert scores(palms[6:], palms[:6]).max() < min(OWNERS_ABOVE, owner / 4)


def test_blanks_stripes_noise_and_a_mirror_image_match_nobody_either_way():
    fakes = [np.full((192, 192), 128), np.random.default_rng(0).normal(128, 30, (192, 192))]
    fakes += [128 + 60 * np.sin((ACROSS + slope * DOWN) / c) for slope in (0, 1) for c in (1, 2, 4)]
    fakes += [view(0)[:, ::-1]]
    palms = [with_deep_lines(view(seed)) for seed in range(4)]
    assert scores(fakes, palms).max() < STRANGERS_BELOW
    assert scores(palms, fakes).max() < STRANGERS_BELOW
    assert scores(fakes[:1], fakes[:1]) <= HOPELESS_SCORE


def test_the_score_is_the_better_of_two_sums_of_the_maps_mean_evidence():
    weights = SETTINGS[Trait.PALM].weights
    evidence = np.array([[2, 4], [1, 3], [0, 3]])
    assert total(evidence, weights) == pytest.approx(0.4 * 3 + 0.8 * (2 + 1.5))
    assert total(np.array([[0, 1], [9, 9], [9, 9]]), weights) == 9 + 9


@pytest.mark.parametrize("trait", Trait)
def test_a_score_does_not_depend_on_its_batch(trait):
    probes = [features(view(seed, trait, x=0.05, degrees=5), trait) for seed in range(3)]
    references = [features(view(i % 6, trait, y=i / 100), trait) for i in range(21)]
    together = matcher(trait).score(probes, references)
    alone = [[matcher(trait).score([p], [r]).item() for r in references] for p in probes]
    assert together.tolist() == alone
    assert together.min() < HOPELESS_SCORE < OWNERS_ABOVE < together.max()


def test_empty_batches_give_empty_matrices():
    assert scores([], [view(1)]).shape == (0, 1)
    assert scores([view(1)], []).shape == (1, 0)


@st.composite
def any_maps(draw):
    maps = {name: draw(arrays(np.int8, size)) for name, size in MAP_SIZES[Trait.PALM].items()}
    return ({**maps, "corners": np.zeros((0, 2), np.float32)},)


@settings(max_examples=25)
@given(any_maps(), any_maps())
def test_any_maps_give_finite_scores(these, those):
    matrix = matcher().score([these, those], [these, those])
    assert np.isfinite(matrix).all()
    assert matrix.min() >= 0


@pytest.mark.parametrize("trait", Trait)
def test_correspondences_show_where_the_skin_went(trait):
    probe, reference = view(1, trait, x=0.1, y=-0.05, zoom=1.08), view(1, trait)
    rows = matcher(trait).correspondences(features(probe, trait), features(reference, trait))
    assert len(rows) > 30
    assert 0 <= rows.min() <= rows.max() <= 1
    expected = 0.5 + (rows[:, 2:] - 0.5) * 1.08 + (0.1, -0.05)
    assert np.abs(rows[:, :2] - expected).max() < 0.015


def test_a_stranger_or_a_blank_shows_hardly_any_correspondence():
    palm = features(view(1))
    assert len(matcher().correspondences(features(view(2)), palm)) < 4
    assert matcher().correspondences(features(levels(0 * DOWN)), palm).shape == (0, 4)
