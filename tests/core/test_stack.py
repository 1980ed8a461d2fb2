import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from palmgate.stack import MOST_LAYERS, Stack
from palmgate.values import Crop, Trait
from support.skins import view
from support.textures import levels

INNER = np.s_[24:-24, 24:-24]
NOISE = 12


def noisy(image, seed):
    return Crop(levels(image + np.random.default_rng(seed).normal(0, NOISE, image.shape)))


def error(crop, truth):
    return (crop.image[INNER] - truth[INNER].astype(float)).std()


@given(
    trait=st.sampled_from(Trait),
    x=st.floats(-0.08, 0.08),
    y=st.floats(-0.08, 0.08),
    degrees=st.floats(-7, 7),
    zoom=st.floats(0.93, 1.08),
    bend_px=st.floats(0, 1.5),
)
def test_moved_skin_is_laid_back_where_it_was(trait, **pose):
    stack = Stack(Crop(view(1, trait)))
    assert stack.add(Crop(view(1, trait, **pose)))
    # Other skin is 16 levels off.
    assert min(error(stack.average(), each.crop.image) for each in stack.layers()) < 3.5


def test_stacking_quietens_the_noise():
    stack = Stack(noisy(view(1), 0))
    for seed in range(1, 9):
        side = (-1) ** seed
        assert stack.add(noisy(view(1, x=side * 0.02, degrees=side * 2), seed), seed)
    assert error(stack.average(), view(1)) < NOISE / 2.5


@pytest.mark.parametrize("seed", range(2, 8))
def test_other_skin_is_kept_out(seed):
    stack = Stack(Crop(view(1)))
    assert not stack.add(Crop(view(seed))) and len(stack) == 1


def test_a_first_frame_that_was_out_of_shape_does_not_bend_the_stack():
    stack = Stack(Crop(view(1, x=0.06, zoom=1.07)))
    for seed in range(1, 4):
        stack.add(noisy(view(1), seed), seed)
    assert len(stack) == 4 and error(stack.average(), view(1)) < 0.7 * NOISE


def test_only_the_latest_layers_are_kept_and_any_of_them_can_be_chosen():
    stack = Stack(Crop(view(1)))
    for seconds in range(1, MOST_LAYERS + 5):
        stack.add(noisy(view(1), seconds), seconds)
    assert [layer.seconds for layer in stack.layers({0, 4, 5, 20})] == [5, 20]
