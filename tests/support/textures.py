"""Random textures and made-up keypoints, for the tests of the papers' methods."""

import cv2
import numpy as np

from palmgate_plugins.extractors.keypoints import keypoints


def levels(image):
    return np.clip(np.rint(image), 0, 255).astype(np.uint8)


def texture(seed, rows=256, columns=256, sigmas=(2, 4, 6)):
    """Blobs of several sizes."""
    rng = np.random.default_rng(seed)
    blobs = sum(s * cv2.GaussianBlur(rng.normal(size=(rows, columns)), (0, 0), s) for s in sigmas)
    return levels(128 + 36 * blobs / blobs.std())


def made(module, trait, **options):
    """What the module's plugin creates with these options."""
    plugin = module.palmgate_plugin()
    return plugin.create(plugin.options(**options), trait)


def features(points, descriptors):
    return (keypoints(np.array(points, float).reshape(-1, 2), np.array(descriptors, float)),)


def related_features(seed, count, other_count, length=16):
    """Two random sets of keypoints, in which some of the second are noisy copies from the first."""
    rng = np.random.default_rng(seed)
    points, other_points = (rng.uniform(0, 128, (n, 2)) for n in (count, other_count))
    values, other_values = (rng.random((n, length)) for n in (count, other_count))
    shared = rng.integers(min(count, other_count) + 1)
    these, those = rng.permutation(count)[:shared], rng.permutation(other_count)[:shared]
    other_points[those] = points[these] + rng.normal(0, 2.5, (shared, 2))
    other_values[those] = values[these] + rng.normal(0, 0.15, (shared, length))
    return features(points, values), features(other_points, other_values)
