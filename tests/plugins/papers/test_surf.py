import cv2
import numpy as np
import pytest

from palmgate.values import Crop, Trait
from palmgate_plugins.extractors import surf
from palmgate_plugins.extractors.surf_descriptors import descriptors, orientations
from palmgate_plugins.extractors.surf_points import interest_points
from palmgate_plugins.matchers import ratio_fusion
from support.textures import levels, made, texture

IMAGE = texture(0)


def detected(image):
    return interest_points(image, octaves=3, threshold=1e-5)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def nearest(places, points):
    """For each place, the nearest of the points and how far it is."""
    distances = np.linalg.norm(places[:, None, :2] - points[:, :2], axis=2)
    return points[distances.argmin(axis=1)], distances.min(axis=1)


def degrees_off(angles):
    return np.abs(np.angle(np.exp(1j * angles), deg=True))


def test_the_response_is_that_of_the_papers_box_filters():
    def filters(lobe):
        size = 3 * lobe
        yy, signs = np.zeros((size, size)), np.zeros(size)
        wide = np.s_[size // 2 - lobe + 1 : size // 2 + lobe]
        yy[:, wide] = np.repeat([1, -2, 1], lobe)[:, None]
        signs[size // 2 - lobe : size // 2 + lobe + 1] = [-1] * lobe + [0] + [1] * lobe
        return [kernel / size**2 for kernel in (yy.T, yy, np.outer(signs, signs))]

    x, y, _, response = interest_points(IMAGE, 1, 1e-5)[0]
    peaks = []
    for lobe in (5, 7):
        xx, yy, xy = (cv2.filter2D(IMAGE / 255, -1, kernel) for kernel in filters(lobe))
        around = np.s_[round(y) - 1 : round(y) + 2, round(x) - 1 : round(x) + 2]
        peaks.append((xx * yy - (0.9 * xy) ** 2)[around].max())
    assert response == pytest.approx(max(peaks), rel=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_blob_is_found_between_pixels_at_a_scale_that_follows_its_size(sign):
    y, x = np.indices((128, 128))
    scales = []
    for sigma in (3, 4.5, 7):
        blob = np.exp(-((x - 60.3) ** 2 + (y - 70.6) ** 2) / (2 * sigma**2))
        point = detected(levels(128 + sign * 100 * blob))[0]
        assert point[:2] == pytest.approx((60.3, 70.6), abs=0.15)
        scales.append(point[2] / sigma)
    assert max(scales) < 1.15 * min(scales)


@pytest.mark.parametrize(("degrees", "zoom"), [(15, 1), (45, 1), (90, 1), (0, 1.4), (160, 1.2)])
def test_points_repeat_under_rotation_and_scale(degrees, zoom):
    move = cv2.getRotationMatrix2D((128, 128), degrees, zoom)
    moved = cv2.warpAffine(IMAGE, move, (256, 256), borderMode=cv2.BORDER_REFLECT)
    points = detected(IMAGE)
    points = points[np.hypot(*(points[:, :2] - 128).T) < 70][:60]
    twins, distances = nearest(points[:, :2] @ move[:, :2].T + move[:, 2], detected(moved))
    repeated = distances < 2.5
    assert repeated.mean() > 0.75
    points, twins = points[repeated], twins[repeated]
    assert np.median(twins[:, 2] / points[:, 2]) == pytest.approx(zoom, rel=0.1)
    angles, twin_angles = orientations(IMAGE, points), orientations(moved, twins)
    # Square wavelets favour the axes, so SURF's angles are rough between them.
    assert np.median(degrees_off(angles - twin_angles - np.radians(degrees))) < 12
    likeness = (
        unit(descriptors(IMAGE, points, angles)) @ unit(descriptors(moved, twins, twin_angles)).T
    )
    assert np.mean(likeness.argmax(axis=1) == np.arange(len(points))) > 0.65


def test_only_the_oriented_form_knows_a_turned_crop():
    image = texture(1, 128, 128, (1, 2, 3))
    scores = {}
    for upright in (True, False):
        extractor = made(surf, Trait.PALM, upright=upright)
        one, turned = ((extractor.extract(Crop(each)),) for each in (image, np.rot90(image).copy()))
        scores[upright] = made(ratio_fusion, Trait.PALM).score([one], [turned]).item()
    assert scores[True] < 10 and scores[False] > 80


@pytest.mark.reference
def test_it_finds_the_points_that_mahotas_finds():
    from mahotas.features import surf as theirs

    points = theirs.interest_points(IMAGE, nr_octaves=2, nr_scales=4)[:200, [1, 0, 2]]
    twins, distances = nearest(points, detected(IMAGE))
    assert np.mean(distances < 1.5) > 0.85
    assert np.median(twins[:, 2] / points[:, 2]) == pytest.approx(1, abs=0.05)


@pytest.mark.reference
@pytest.mark.parametrize("scale", [2, 3])
def test_it_orients_and_describes_as_mahotas_does(scale):
    from mahotas.features import surf as theirs

    # At whole scales only: mahotas's descriptors part from ours where its wavelet's width is odd.
    found = theirs.interest_points(IMAGE, nr_octaves=2, nr_scales=4)
    found[:, 2] = scale
    described = theirs.descriptors(IMAGE, found)
    points, angles, expected = described[:, [1, 0, 2]], -described[:, 5], described[:, 6:]
    # It has rows first, so its angles start a quarter turn on, and its dx and dy are swapped.
    assert np.median(degrees_off(orientations(IMAGE, points) + np.pi / 2 - angles)) < 6
    # Its 20 samples run from -10 to 9, where ours are centred.
    shift = -(0.5 + 0.5j) * scale * np.exp(1j * angles)
    points[:, :2] += np.column_stack([shift.real, shift.imag])
    ours = descriptors(IMAGE, points, angles).reshape(-1, 16, 4)[:, :, [1, 0, 3, 2]]
    likeness = expected @ unit((ours * [-1, -1, 1, 1]).reshape(-1, 64)).T
    assert np.median(np.diag(likeness)) > 0.96
    assert np.mean(likeness.argmax(axis=1) == np.arange(len(points))) > 0.95
