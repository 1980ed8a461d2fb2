import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from palmgate.drawn import DrawnHand
from palmgate.quality import check
from palmgate.values import Crop, Hint, Trait
from support import real_hands


@pytest.fixture(params=list(Trait))
def trait(request):
    return request.param


def judged(trait, change):
    crop = DrawnHand(1).crop(trait=trait)
    image = np.clip(change(crop.image.astype(np.float32)), 0, 255).round().astype(np.uint8)
    return check(Crop(image, margin=crop.margin), trait)


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        pytest.param(lambda a: a, None, id="as it is"),
        pytest.param(lambda a: a / 3, None, id="a third of the light"),
        pytest.param(lambda a: a / 4 + 90, None, id="faint"),
        pytest.param(lambda a: cv2.GaussianBlur(a, (0, 0), 1.5), None, id="a little soft"),
        pytest.param(lambda a: cv2.GaussianBlur(a, (0, 0), 8), Hint.BLURRED, id="blurred"),
        pytest.param(lambda a: a / 40, Hint.TOO_DARK, id="dark"),
        pytest.param(lambda a: a * 4, Hint.TOO_BRIGHT, id="burnt out"),
    ],
)
def test_only_what_cannot_be_matched_is_refused(trait, change, hint):
    assert judged(trait, change) is hint


@given(level=st.integers(0, 255), trait=st.sampled_from(Trait))
def test_a_blank_crop_is_refused_at_any_level(level, trait):
    assert check(Crop(np.full((128, 128), level, np.uint8)), trait) is not None


@given(image=arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=6)))
def test_a_crop_of_a_few_pixels_is_refused(image):
    assert check(Crop(image), Trait.PALM) is not None


@pytest.mark.parametrize("name", ["tongji-roi", "iitd-roi", "polyu-loose-roi", "polyu-knuckle-roi"])
def test_real_crops_pass_even_when_dim_but_not_when_blurred(name):
    trait = Trait.KNUCKLE if "knuckle" in name else Trait.PALM
    for hand in real_hands(name, 50).values():
        image = cv2.imread(str(hand["enroll"][0]), cv2.IMREAD_GRAYSCALE)
        assert check(Crop(image), trait) is None
        assert check(Crop(image // 3), trait) is None
        assert check(Crop(cv2.GaussianBlur(image, (0, 0), 6)), trait) is Hint.BLURRED
