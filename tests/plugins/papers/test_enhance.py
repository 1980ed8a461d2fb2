from typing import get_args

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from palmgate_plugins.extractors.enhance import Enhancement, enhanced
from support.textures import levels, texture

SKIN = levels(texture(0, 128, 256, (1, 2, 4)) / 3 + 110)
WAYS = [way for way in get_args(Enhancement) if way != "none"]


def likeness(one, other):
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


def test_none_changes_nothing():
    assert np.array_equal(enhanced(SKIN, "none"), SKIN)


@pytest.mark.parametrize("how", WAYS)
def test_a_curved_fingers_shading_goes(how):
    shaded = levels(SKIN * (0.3 + 0.7 * np.sin(np.linspace(0.3, 2.8, 128)))[:, None])
    assert likeness(shaded, SKIN) < 0.5
    assert likeness(enhanced(shaded, how), enhanced(SKIN, how)) > 0.85


@pytest.mark.parametrize("how", WAYS)
def test_noise_goes(how):
    noisy = levels(SKIN + np.random.default_rng(0).normal(0, 12, SKIN.shape))
    assert likeness(enhanced(noisy, how), enhanced(SKIN, how)) > likeness(noisy, SKIN) + 0.1


@pytest.mark.parametrize("how", WAYS)
def test_faint_skin_gains_contrast(how):
    assert enhanced(SKIN // 4 + 90, how).std() > 30


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: cv2.GaussianBlur(image, (0, 0), 2.5),
        lambda image: levels(image + 20 * np.sin(np.arange(128) / 1.7)[:, None]),
    ],
    ids=["blur", "flicker"],
)
def test_whitening_undoes(spoil):
    full, whitened = (likeness(enhanced(spoil(SKIN), h), enhanced(SKIN, h)) for h in WAYS[1:])
    assert 1 - whitened < (1 - full) / 2


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40)), st.sampled_from(WAYS))
def test_any_image_keeps_its_size_and_type(image, how):
    with np.errstate(invalid="raise", divide="raise"):
        result = enhanced(image, how)
    assert (result.shape, result.dtype) == (image.shape, np.uint8)


@pytest.mark.parametrize("how", WAYS)
@pytest.mark.parametrize("level", [0, 77, 255])
def test_a_flat_image_stays_flat(how, level):
    assert np.ptp(enhanced(np.full((128, 128), level, np.uint8), how)) == 0
