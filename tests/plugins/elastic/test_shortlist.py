from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palmgate.values import Trait
from palmgate_plugins.extractors.creases import WASHED
from palmgate_plugins.matchers.elastic.shortlist import FEWEST_ROWS, MOST_ROWS, VOTED_ROWS
from support.skins import features, matcher, view

GALLERY = 1500


def sketch(image, trait=Trait.PALM):
    return matcher(trait).sketch(features(image, trait))


@cache
def strangers(trait=Trait.PALM):
    """More sketches than the first sieve keeps."""
    noise = np.random.default_rng(0).normal(128, 30, (100, 64, 64))
    sketches = np.array([sketch(image, trait) for image in noise])
    return np.vstack([np.roll(sketches, step, axis=1) for step in range(GALLERY // len(noise))])


@pytest.mark.parametrize("trait", Trait)
def test_sketches_are_bytes_of_one_length(trait):
    skin, blank = sketch(view(1, trait), trait), sketch(np.zeros((9, 9)), trait)
    assert skin.dtype == blank.dtype == np.uint8
    assert skin.shape == blank.shape == (skin.size,)


@settings(max_examples=20)
@given(
    trait=st.sampled_from(Trait),
    row=st.integers(0, GALLERY),
    x=st.floats(-0.12, 0.12),
    y=st.floats(-0.12, 0.12),
    degrees=st.floats(-5, 5),
)
def test_the_true_sample_comes_first_wherever_it_is_kept(trait, row, **pose):
    sketches = np.insert(strangers(trait), row, sketch(view(1, trait), trait), axis=0)
    assert matcher(trait).shortlist(features(view(1, trait, **pose), trait), sketches)[0] == row


@pytest.mark.parametrize("count", [0, 1, FEWEST_ROWS + 1, VOTED_ROWS, VOTED_ROWS + 1, GALLERY])
@pytest.mark.parametrize(("blotchy", "wanted"), [(False, FEWEST_ROWS), (True, MOST_ROWS)])
def test_a_stranger_gets_a_few_distinct_rows_from_a_gallery_of_any_size(count, blotchy, wanted):
    (maps,) = features(view(1))
    plain = {name: each for name, each in maps.items() if name not in WASHED.values()}
    probe = plain | {WASHED["fine"]: plain["fine"]} if blotchy else plain
    rows = matcher().shortlist((probe,), strangers()[:count]).tolist()
    assert len(rows) == len(set(rows)) == min(count, wanted)
    assert set(rows) <= set(range(count))


def test_many_good_samples_do_not_hide_a_weaker_one_of_the_same_hand():
    own = [sketch(view(1, x=step / 500)) for step in range(12)]
    weaker = sketch(view(1, y=0.1, degrees=6, bend_px=3))
    rows = matcher().shortlist(features(view(1)), np.vstack([*own, weaker, strangers()]))
    assert sorted(rows) == list(range(13))


def test_the_work_after_the_shortlist_is_bounded():
    same = np.tile(sketch(view(1)), (200, 1))
    assert len(matcher().shortlist(features(view(1)), same)) == MOST_ROWS
