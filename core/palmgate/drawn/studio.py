"""What surrounds a drawn hand: the backdrop, the light and the camera's noise."""

from functools import cache

import cv2
import numpy as np

from palmgate.drawn.chance import clouds, stream
from palmgate.values import Image

BACKDROP_BGR = (58, 47, 38)
NOISE_LEVELS = 1.8
NOISE_PLAY_PX = 64
LENS_BLUR_PX = 0.55


def backdrop(size: tuple[int, int]) -> Image:
    """A dark wall to draw on, of this width and height."""
    return _wall(size).copy()


def exposed(image: Image, light: np.random.Generator, sensor: np.random.Generator) -> Image:
    """The image as a camera gives it: unevenly lit, a little soft, and noisy."""
    rows, columns = image.shape[:2]
    colour = 1 + light.uniform(-0.025, 0.025, image.shape[2:])
    corners = np.multiply.outer(
        light.uniform(0.86, 1.0) + light.uniform(-0.08, 0.08, (3, 3)), colour
    )
    gain = cv2.resize((corners * 200).astype(np.uint8), (columns, rows))
    lit = cv2.multiply(cv2.GaussianBlur(image, (3, 3), LENS_BLUR_PX), gain, scale=1 / 200)
    top, left = sensor.integers(NOISE_PLAY_PX, size=2)
    noise = _noise(image.shape)[top : top + rows, left : left + columns]
    return cv2.addWeighted(lit, 1, noise, 1, -128)


@cache
def _wall(size: tuple[int, int]) -> Image:
    x, y = np.meshgrid(np.linspace(-1, 1, 64), np.linspace(-1, 1, 48))
    glow = 1.1 - 0.22 * (x**2 + y**2) + 0.015 * clouds(stream("wall"), x.shape, 8)
    return np.asarray(cv2.convertScaleAbs(cv2.resize(np.multiply.outer(glow, BACKDROP_BGR), size)))


@cache
def _noise(shape: tuple[int, ...]) -> Image:
    """Fresh noise would cost more than the hand, so each frame takes a window of one sheet."""
    sheet = (shape[0] + NOISE_PLAY_PX, shape[1] + NOISE_PLAY_PX, *shape[2:])
    noise = stream("noise").standard_normal(sheet, np.float32)
    return (128.5 + NOISE_LEVELS * noise).astype(np.uint8)
