"""What every keypoint extractor and matcher owes the contracts, and strangers' poor images."""

import cv2
import numpy as np
import pytest

from palmgate.contracts import KEYPOINTS, Explains
from palmgate.values import MARGIN, Crop, Trait
from palmgate_plugins.extractors import lbp, sift, surf
from palmgate_plugins.matchers import ratio_fusion, svd_sgr
from support import real_hands
from support.textures import features, levels, made, related_features, texture


def each(name, *modules):
    return pytest.mark.parametrize(name, modules, ids=lambda module: module.__name__.split(".")[-1])


each_extractor, each_matcher = (
    each("extractor", sift, surf, lbp),
    each("matcher", svd_sgr, ratio_fusion),
)
each_trait = pytest.mark.parametrize("trait", Trait)
WIDTH = {Trait.PALM: 128, Trait.KNUCKLE: 256}


def skin(seed, rows=128, columns=128):
    return texture(seed, rows, columns, (1, 2, 4))


def described(extractor, images, trait=Trait.PALM):
    extract = made(extractor, trait).extract
    return [(extract(Crop(image)),) for image in images]


@each_extractor
@each_trait
@pytest.mark.parametrize(("size", "margin"), [((110, 220), 0), ((241, 241), MARGIN)])
def test_features_are_of_the_kind_keypoints(extractor, trait, size, margin):
    plugin, crop = made(extractor, trait, max_points=60), Crop(skin(0, *size), margin=margin)
    found = plugin.extract(crop)
    points, descriptors = found["points"], found["descriptors"]
    assert plugin.kind == KEYPOINTS
    assert points.dtype == descriptors.dtype == np.float32
    assert points.shape == (60, 2) and len(descriptors) == 60
    assert np.linalg.norm(descriptors, axis=1) == pytest.approx(1, abs=1e-5)
    reach = points.max(axis=0) / (WIDTH[trait], 128)
    assert points.min() >= -0.5 and reach.min() > 0.75 and reach.max() < 1
    assert all(np.array_equal(found[name], again) for name, again in plugin.extract(crop).items())


@each_extractor
@each_matcher
@each_trait
def test_shifted_skin_matches_where_it_moved_to(extractor, matcher, trait):
    width = WIDTH[trait]
    large = skin(0, 140, width + 12)
    images = large[:128, :width], large[5:133, 9 : width + 9] // 2, skin(1, 128, width)
    probe, shifted, stranger = described(extractor, images, trait)
    plugin = made(matcher, trait)
    own, other = plugin.score([probe], [shifted, stranger])[0]
    assert own > 40 and other < 8
    assert isinstance(plugin, Explains)
    shown = plugin.correspondences(probe, shifted)
    assert shown.min() >= 0 and shown.max() <= 1
    moves = (shown[:, :2] - shown[:, 2:]) * (width, 128)
    assert np.median(moves, axis=0) == pytest.approx((9, 5), abs=0.3)


@each_matcher
@pytest.mark.parametrize("count", [0, 1])
def test_hardly_any_points_score_hardly_anything(matcher, count):
    few, many = features(np.ones((count, 2)), np.ones((count, 16))), related_features(0, 9, 9)[0]
    plugin = made(matcher, Trait.PALM)
    for probe, reference in ((few, few), (few, many), (many, few)):
        assert plugin.score([probe], [reference]).item() <= count
        assert plugin.correspondences(probe, reference).shape in {(0, 4), (count, 4)}


@each_matcher
def test_a_score_does_not_depend_on_its_batch(matcher):
    samples = [sample for seed in range(3) for sample in related_features(seed, 20 + seed, 25)]
    score = made(matcher, Trait.PALM).score
    alone = [[score([p], [r]).item() for r in samples] for p in samples[:4]]
    assert score(samples[:4], samples).tolist() == alone
    assert score([], samples).shape == (0, 6) and score(samples, []).shape == (6, 0)


Y, X = np.indices((128, 128))
FEATURELESS = {
    "black": 0 * X,
    "white": 0 * X + 255,
    "shaded": 180 - ((X - 60) ** 2 + (Y - 70) ** 2) / 200,
    "striped": 128 + 40 * np.sin((X + 0.1 * Y) / 1.7),
}


@each_extractor
@each_matcher
@pytest.mark.parametrize("name", FEATURELESS)
def test_a_featureless_surface_does_not_even_match_itself(extractor, matcher, name):
    surface = described(extractor, [levels(FEATURELESS[name])])
    assert made(matcher, Trait.PALM).score(surface, surface).item() < 4


@each_extractor
@pytest.mark.parametrize(
    "spoil",
    [
        lambda image, rng: cv2.GaussianBlur(image, (0, 0), 2),
        lambda image, rng: image + rng.normal(0, 20, image.shape),
        lambda image, rng: image / 3 + 80 + 20 * np.sin(X / 1.7 + rng.uniform(0, 6)),
    ],
    ids=["blur", "noise", "flicker"],
)
def test_poor_images_do_not_lift_strangers(extractor, spoil):
    def strangers(images):
        found = described(extractor, images)
        return made(ratio_fusion, Trait.PALM).score(found[:5], found[5:]).mean()

    rng, sharp = np.random.default_rng(0), [skin(seed) for seed in range(10)]
    assert strangers([levels(spoil(image, rng)) for image in sharp]) < strangers(sharp) + 1


def real_scores(name, trait, extractors, matcher, hands):
    """The first probe of each hand (rows) against each hand's first enrolled image (columns)."""
    plugins = [made(extractor, trait) for extractor in extractors]
    probes, references = (
        [
            tuple(each.extract(Crop(cv2.imread(str(paths[role][0]), 0))) for each in plugins)
            for paths in real_hands(name, hands).values()
        ]
        for role in ("probe", "enroll")
    )
    scores, own = matcher.score(probes, references), np.eye(hands, dtype=bool)
    return scores[own], scores[~own]


def test_real_palms_need_the_geometry():
    gaps = {}
    for sgr in (True, False):
        matcher = made(svd_sgr, Trait.PALM, sgr=sgr)
        own, others = real_scores("tongji-roi", Trait.PALM, [sift], matcher, 15)
        gaps[sgr] = np.median(own) / others.max()
    assert gaps[True] > 4 and gaps[False] < 2.5


def test_real_knuckles_are_told_apart():
    matcher = made(ratio_fusion, Trait.KNUCKLE)
    own, others = real_scores("polyu-knuckle-roi", Trait.KNUCKLE, [lbp, surf], matcher, 20)
    assert own.min() > others.max()
