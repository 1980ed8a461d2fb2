import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from palmgate.values import MARGIN, Crop, Trait
from palmgate_plugins.extractors import creases
from palmgate_plugins.extractors.creases import LEVELS_PER_UNIT, MAP_SIZES
from support.skins import extractor, features, view
from support.textures import made


def maps(arrays):
    return {name: each for name, each in arrays.items() if name in MAP_SIZES[Trait.PALM]}


def likeness(these, those):
    """The correlation of the least alike maps."""
    return min(np.corrcoef(these[name].ravel(), those[name].ravel())[0, 1] for name in maps(these))


@given(
    image=arrays(np.uint8, st.tuples(st.integers(1, 200), st.integers(1, 200))),
    trait=st.sampled_from(Trait),
    margin=st.sampled_from([0, MARGIN]),
)
def test_any_crop_gives_the_same_maps_of_the_stated_sizes_every_time(image, trait, margin):
    first, again = (maps(extractor(trait).extract(Crop(image, margin=margin))) for _ in range(2))
    assert {name: each.shape[::-1] for name, each in first.items()} == MAP_SIZES[trait]
    for name, each in first.items():
        assert each.dtype == np.int8
        assert np.array_equal(each, again[name])


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_crop_gives_maps_of_nothing_but_rounding(level):
    for each in maps(features(np.full((128, 128), level))[0]).values():
        assert np.abs(each).max() <= 2


def test_a_saturated_area_stays_empty():
    image = view(1)
    image[:, 64:] = 255
    fine = features(image)[0]["fine"]
    assert fine[:, 45:65].std() < 0.15 * fine[:, :20].std()


@pytest.mark.parametrize("trait", Trait)
def test_skin_has_the_strength_that_the_matcher_counts_on(trait):
    for each in maps(features(view(1, trait), trait)[0]).values():
        assert each.std() == pytest.approx(LEVELS_PER_UNIT, rel=0.1)


@pytest.mark.parametrize(
    "relit",
    [
        lambda image: image / 3,
        lambda image: 128 + (image - 128.0) / 3,
        lambda image: image * np.linspace(0.7, 1.3, 192),
    ],
    ids=["dim", "faint", "side-lit"],
)
def test_light_and_contrast_hardly_matter(relit):
    assert likeness(features(view(1))[0], features(relit(view(1)))[0]) > 0.85


def test_a_faint_crease_is_negative_and_about_as_loud_as_a_deep_one():
    image = np.full((160, 160), 180)
    image[:, 39:42], image[:, 118:121] = 60, 170
    profile = features(image)[0]["fine"][20:60].mean(axis=0)
    deep, faint = profile[:40], profile[40:]
    assert (deep.argmin(), 40 + faint.argmin()) == (19, 60)
    assert faint.min() == pytest.approx(deep.min(), rel=0.3)


def test_the_crops_size_makes_no_difference():
    assert likeness(features(view(1))[0], features(cv2.resize(view(1), (400, 400)))[0]) > 0.9


@pytest.mark.parametrize(("trait", "read"), [(Trait.PALM, True), (Trait.KNUCKLE, False)])
def test_the_margin_is_read_for_a_palm_alone(trait, read):
    core = view(1, trait)
    rim = [(round(side * MARGIN),) * 2 for side in core.shape]
    dark, light = (
        extractor(trait).extract(Crop(np.pad(core, rim, constant_values=level), margin=MARGIN))
        for level in (60, 200)
    )
    assert (likeness(dark, light) < 0.999) == read


def test_enhancement_is_off_unless_asked_for():
    plain, none, full = (
        made(creases, Trait.PALM, **options).extract(Crop(view(1)))
        for options in ({}, {"enhance": "none"}, {"enhance": "full"})
    )
    assert likeness(plain, none) == pytest.approx(1)
    assert 0.5 < likeness(plain, full) < 0.999
