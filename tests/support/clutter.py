"""Hands cut from their plain background and pasted, at any angle, on seeded clutter."""

import cv2
import numpy as np

SKIN_TONES = [(140, 170, 225), (90, 125, 180), (60, 80, 125)]


def clutter(rng, size=(640, 480)):
    """A BGR mess of boxes, bars and discs, a quarter of them the colour of skin."""
    patches = rng.integers(0, 256, (6, 8, 3), np.uint8)
    scene = cv2.resize(patches, size, interpolation=cv2.INTER_CUBIC)
    for _ in range(70):
        skin = rng.random() < 0.25
        colour = SKIN_TONES[rng.integers(3)] if skin else rng.integers(0, 256, 3).tolist()
        centre = (rng.random(2) * size).tolist()
        shape = centre, (rng.uniform(0.1, 0.55, 2) ** 2 * size[1]).tolist(), rng.uniform(0, 180)
        if rng.random() < 0.3:
            cv2.ellipse(scene, shape, colour, cv2.FILLED, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(scene, cv2.boxPoints(shape).astype(np.int32), colour, cv2.LINE_AA)
    return cv2.add(cv2.GaussianBlur(scene, (0, 0), 1), rng.integers(0, 10, scene.shape, np.uint8))


def cut_out(photo):
    """The mask of a hand that is redder than its background or, in a grey photo, brighter."""
    skin = photo if photo.ndim == 2 else cv2.subtract(photo[..., 2], photo[..., 0])
    skin = cv2.GaussianBlur(skin, (0, 0), 1.5)
    level, _ = cv2.threshold(skin, 0, 1, cv2.THRESH_OTSU)
    _, mask = cv2.threshold(skin, 0.8 * level, 1, cv2.THRESH_BINARY)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.fillPoly(np.zeros_like(mask), [max(contours, key=cv2.contourArea)], 255)


def pasted(photo, rng, size=(640, 480), span=(0.7, 1.0), mask=None):
    """The photo's hand on clutter, and the 2x3 map from the photo to the new frame.

    `span` bounds the hand's length, as a share of the frame's height.
    """
    mask = cut_out(photo) if mask is None else mask
    centre, radius = cv2.minEnclosingCircle(cv2.findNonZero(mask[::4, ::4].copy()))
    reach = rng.uniform(*span) * size[1] / 2
    scale = reach / (4 * radius)
    move = cv2.getRotationMatrix2D((4 * centre[0], 4 * centre[1]), rng.uniform(0, 360), scale)
    room = np.array(size) / 2 - reach
    move[:, 2] += np.array(size) / 2 + rng.uniform(-1, 1, 2) * room - 4 * np.array(centre)
    colour = photo if photo.ndim == 3 else cv2.cvtColor(photo, cv2.COLOR_GRAY2BGR)
    hand = cv2.warpAffine(cv2.GaussianBlur(colour, (0, 0), 0.35 / scale), move, size)
    cover = cv2.warpAffine(mask, move, size).astype(np.float32) / 255
    return cv2.blendLinear(hand, clutter(rng, size), cover, 1 - cover), move
