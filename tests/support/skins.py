"""Made-up skin for the tests of the default recogniser, and ways to see it again."""

from functools import cache

import cv2
import numpy as np

from palmgate.values import CORE_SIZE_PX, Crop, Trait
from palmgate_plugins.extractors import creases
from palmgate_plugins.matchers import elastic
from support.textures import levels, made, texture

STRANGERS_BELOW = 1.6
OWNERS_ABOVE = 2.5
"""Raw scores. Nearly all real strangers lie under the first, and owners over the second."""


@cache
def skin(seed):
    """Three palm crops wide and high, so that a moved view shows new skin."""
    return levels(128 + (texture(seed, 448, 448, sigmas=(1.5, 3, 6)) - 128.0) / 3)


def view(seed, trait=Trait.PALM, x=0.0, y=0.0, degrees=0.0, zoom=1.0, bend_px=0.0):
    """A crop of the skin, moved by shares of its size, turned, zoomed and bent."""
    width, height = CORE_SIZE_PX[trait]
    down, across = np.indices((height, width))
    points = across - (width - 1) / 2 + 1j * (down - (height - 1) / 2)
    points += bend_px * (np.sin(down / 35) + 1j * np.sin(across / 35))
    points = (points - x * width - 1j * y * height) / (zoom * np.exp(1j * np.radians(degrees)))
    points = (points + 224 + 224j).astype(np.complex64)
    return cv2.remap(skin(seed), points.real.copy(), points.imag.copy(), cv2.INTER_LINEAR)


@cache
def extractor(trait=Trait.PALM):
    return made(creases, trait)


@cache
def matcher(trait=Trait.PALM):
    return made(elastic, trait)


def features(image, trait=Trait.PALM):
    return (extractor(trait).extract(Crop(levels(image))),)


def scores(probes, references, trait=Trait.PALM):
    """The score matrix of two lists of images."""
    sides = ([features(image, trait) for image in side] for side in (probes, references))
    return matcher(trait).score(*sides)
