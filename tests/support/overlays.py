"""Patterns that lie over every picture of a camera. All are seeded."""

import string
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from palmgate.drawn.chance import stream
from palmgate.recording import Recording

KINDS = (
    *("tiled text", "tiled logos", "text", "logo", "mesh"),
    *("scratches", "smudges", "sensor", "columns"),
)


@dataclass(frozen=True)
class Overlay:
    """Ink of one level at an opacity from 0 to 1. Its sizes follow the picture's."""

    kind: str
    opacity: float
    seed: int = 0

    def __call__(self, image):
        cover, ink = _drawn(self.kind, self.seed, image.shape[:2])
        cover = self.opacity * (cover if image.ndim == 2 else cover[..., None])
        return np.rint(image * (1 - cover) + ink * cover).astype(np.uint8)


def overlaid_visit(photo, overlay, seed, frames=6):
    """The hand in a photo drifts, slowly or fast, and the overlay stays where it is."""
    rng = stream("drift", seed)
    step = rng.normal(0, rng.choice([0.5, 2, 4]), 2)
    moves = (np.column_stack([np.eye(2), number * step]) for number in range(frames))
    size, edge = photo.shape[1::-1], cv2.BORDER_REPLICATE
    moved = (cv2.warpAffine(photo, move, size, borderMode=edge) for move in moves)
    return Recording.of_images([overlay(each) for each in moved])


@lru_cache(maxsize=8)
def _drawn(kind, seed, shape):
    rng, side = stream(f"overlay {kind}", seed), 2 * max(shape)
    # A palm is about two fifths of a frame, and the whole of a ready-made crop.
    palm = 0.4 * max(shape) if max(shape) > 256 else max(shape)
    sheet = np.zeros((side, side), np.uint8)
    _DRAW[kind](sheet, palm, rng)
    degrees = 0 if kind in ("sensor", "columns") else rng.choice([0, rng.uniform(-45, 45)])
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), degrees, 1)
    turn[:, 2] -= (side - np.array(shape[::-1])) // 2
    return cv2.warpAffine(sheet, turn, shape[::-1]) / np.float32(255), rng.choice([0, 128, 255])


def _word(rng):
    return "".join(rng.choice(list(string.ascii_letters), rng.integers(4, 10)))


def _write(sheet, word, x, y, height):
    weight = max(1, round(height / 12))
    cv2.putText(sheet, word, (int(x), int(y)), 0, height / 22, 255, weight, cv2.LINE_AA)


def _text(sheet, palm, rng, tiled=False):
    word, height, gap = _word(rng), palm * rng.uniform(0.05, 0.2), rng.uniform(1.4, 3.5)
    for y in np.arange(0, len(sheet), round(gap * height)):
        for x in np.arange(0, len(sheet), round((len(word) + gap) * height * 0.8)):
            _write(sheet, word if tiled else _word(rng), x, y, height)


def _emblem(size, rng):
    emblem, weight = np.zeros((size, size), np.uint8), max(1, round(size / rng.uniform(12, 50)))
    cv2.circle(emblem, (size // 2, size // 2), size // 2 - weight, 255, weight, cv2.LINE_AA)
    corners = rng.integers(size // 8, size * 7 // 8, (rng.integers(3, 9), 2), np.int32)
    cv2.polylines(emblem, [corners], True, 255, weight, cv2.LINE_AA)
    if rng.random() < 0.5:
        cv2.fillPoly(emblem, [corners], 255, cv2.LINE_AA)
    _write(emblem, _word(rng), size / 8, size * 0.6, size / 6)
    return emblem


def _logo(sheet, palm, rng):
    size = round(palm * rng.uniform(0.6, 1.4))
    start = (len(sheet) - size) // 2
    sheet[start : start + size, start : start + size] = _emblem(size, rng)


def _logos(sheet, palm, rng):
    size = round(palm * rng.uniform(0.15, 0.7))
    tile = np.pad(_emblem(size, rng), (0, round(size * rng.uniform(0.05, 0.6))))
    sheet[:] = np.tile(tile, [len(sheet) // len(tile) + 1] * 2)[: len(sheet), : len(sheet)]


def _mesh(sheet, palm, rng):
    pitch = round(palm * rng.uniform(0.04, 0.25))
    wires = np.arange(len(sheet)) % pitch < max(1, pitch * rng.uniform(0.03, 0.25))
    sheet[wires | wires[:, None]] = 255


def _scratches(sheet, palm, rng):
    for _ in range(round(rng.uniform(8, 70) * (len(sheet) / palm) ** 2)):
        bends = np.cumsum(rng.normal(0, 0.15, 6)) + rng.uniform(0, 2 * np.pi)
        steps = np.exp(1j * bends) * palm * rng.uniform(0.02, 0.12)
        path = complex(*rng.uniform(0, len(sheet), 2)) + np.cumsum(steps)
        points = np.int32([path.real, path.imag]).T
        cv2.polylines(sheet, [points], False, int(rng.uniform(100, 255)), 1, cv2.LINE_AA)


def _noise(sheet, noise):
    sheet[:] = np.clip(128 + 50 * noise / noise.std(), 0, 255)


def _smudges(sheet, palm, rng):
    sigma = palm * rng.uniform(0.004, 0.025)
    _noise(sheet, cv2.GaussianBlur(rng.standard_normal(sheet.shape, np.float32), (0, 0), sigma))


_DRAW = {
    "tiled text": lambda *given: _text(*given, tiled=True),
    "tiled logos": _logos,
    "text": _text,
    "logo": _logo,
    "mesh": _mesh,
    "scratches": _scratches,
    "smudges": _smudges,
    "sensor": lambda sheet, _, rng: _noise(sheet, rng.standard_normal(sheet.shape)),
    "columns": lambda sheet, _, rng: _noise(
        sheet, rng.standard_normal(len(sheet)) + rng.standard_normal((len(sheet), 1)) / 2
    ),
}
