"""Seeded randomness: a stream for each purpose, so that no drawing disturbs another."""

import zlib

import cv2
import numpy as np

from palmgate.values import Floats


def stream(purpose: str, *keys: int) -> np.random.Generator:
    """The random numbers for one purpose and one seed or shot."""
    return np.random.default_rng([zlib.crc32(purpose.encode()), *(key % 2**64 for key in keys)])


def clouds(rng: np.random.Generator, shape: tuple[int, ...], size_px: float) -> Floats:
    """Smooth noise of about unit spread, with blobs of about the given size."""
    coarse = rng.standard_normal([int(side / size_px) + 2 for side in shape], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
