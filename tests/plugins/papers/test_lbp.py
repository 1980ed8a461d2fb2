import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from palmgate.values import Crop, Trait
from palmgate_plugins.extractors import lbp
from palmgate_plugins.extractors.lbp_codes import codes, uniform_bins
from support.textures import made, texture


def test_a_code_worked_by_hand():
    # Right 9 and up 5 are at least the centre's 5; left 4 and down 1 are not.
    image = np.array([[0, 5, 0], [4, 5, 9], [0, 1, 0]])
    assert codes(image, 4, 1)[1, 1] == 0b0011


@pytest.mark.reference
@pytest.mark.parametrize(("neighbours", "radius"), [(4, 1), (8, 1), (8, 3), (12, 1.5), (16, 2)])
def test_codes_and_uniform_patterns_are_scikit_images(neighbours, radius):
    from skimage.feature import local_binary_pattern

    # Levels so many that no two tie: scikit-image settles a tie by its rounding.
    image = np.random.default_rng(0).integers(2**20, size=(60, 70))
    inner = np.s_[3:-3, 3:-3]
    ours = codes(image, neighbours, radius)[inner]
    assert np.array_equal(ours, local_binary_pattern(image, neighbours, radius)[inner])
    # The bins are the same but for their numbering.
    bins = uniform_bins(neighbours)[ours].ravel()
    theirs = local_binary_pattern(image, neighbours, radius, "nri_uniform")[inner].ravel()
    assert len(set(zip(bins, theirs, strict=True))) == len(set(bins)) == len(set(theirs))


@pytest.mark.parametrize("neighbours", [4, 8, 16])
def test_the_number_of_bins(neighbours):
    assert len(set(uniform_bins(neighbours))) == neighbours * (neighbours - 1) + 3


@given(arrays(np.uint8, (9, 11)), st.sampled_from([1, 2, 8]), st.integers(-100, 100))
def test_codes_ignore_brightness_and_contrast(image, gain, offset):
    assert np.array_equal(codes(image, 8, 3), codes(image.astype(int) * gain + offset, 8, 3))


def test_a_tie_counts_as_one():
    assert (codes(np.full((9, 9), 77.7), 8, 3) == 255).all()


def test_a_descriptor_is_the_root_of_its_cells_histograms(monkeypatch):
    monkeypatch.setattr(lbp, "SMOOTHING_SIGMA_PX", 1e-3)
    image = texture(0, 128, 128, (1, 2))
    found = made(lbp, Trait.PALM, enhance="none").extract(Crop(image))
    bins = uniform_bins(8)[codes(image, 8, 3)]
    x, y = found["points"][5].astype(int)
    counts = [
        np.bincount(bins[top : top + 10, left : left + 10].ravel(), minlength=59)
        for top in (y - 15, y - 5, y + 5)
        for left in (x - 15, x - 5, x + 5)
    ]
    assert found["descriptors"][5] ** 2 * 900 == pytest.approx(np.concatenate(counts), abs=1e-3)
