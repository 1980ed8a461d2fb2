"""Lays one picture of skin on another, by a smooth mesh that is fitted to their lines.

The fit is Gauss-Newton from coarse to fine, in its inverse-compositional form (Baker and Matthews,
2004): all that is dear depends on the anchor alone, so each further picture costs little.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import cv2
import numpy as np

from palmgate.values import Crop, Floats, Image, log_light, resized

Moves: TypeAlias = Floats
"""(2, rows, columns): how far each node of the anchor lies from its own place in the other
picture, in x and y. The unit is the picture's side: the root of its area."""

BAND_SIGMAS_CELLS = (0.6, 1.2)
CONTRAST_SIGMA_CELLS = 3.0
FAINTEST_CONTRAST = 3e-4
DIRECTION_SIGMA_CELLS = 3.0
POOR_COHERENCE = 0.25
"""From 0 for no direction to 1 for parallel lines. Noise gives 0.18, and palms 0.26 to 0.55."""
MESH_CELLS = 6
"""Along a side."""
SHIFT_SPREAD, AFFINE_SPREAD, BEND_SPREAD, BEND_LENGTH = 0.1, 0.075, 0.006, 0.25
"""How skin moves between two crops, in sides, against a noise of 1 in the lines."""
SLOPE_SHARE = 0.7
"""Part of the anchor's slopes is noise, which would make every step too short."""
RIM = 0.08
"""The share at each edge that is not compared."""
SEARCH_RIM = 1 / 6
TURNS = [zoom * np.exp(1j * np.radians(turn)) for zoom in (1, 0.91, 1.1) for turn in (0, -7, 7)]
"""What a wide search tries, as complex numbers. The first is no turn at all."""


def lines(light: Floats, side: int) -> Floats:
    """The lines of a picture at an even contrast, in about `side` by `side` cells."""
    rows, columns = light.shape
    scale = side / math.sqrt(light.size)
    small = resized(light, round(columns * scale), round(rows * scale))
    fine, coarse = (cv2.GaussianBlur(small, (0, 0), sigma) for sigma in BAND_SIGMAS_CELLS)
    band = fine - coarse
    power = cv2.GaussianBlur(band * band, (15, 15), CONTRAST_SIGMA_CELLS)
    even: Floats = band / np.sqrt(power + FAINTEST_CONTRAST**2)
    return even


def coherence(even: Floats) -> float:
    """How far the detail runs in lines: the mean of how one-sided its structure tensor is."""
    x, y = cv2.Sobel(even, cv2.CV_32F, 1, 0), cv2.Sobel(even, cv2.CV_32F, 0, 1)
    straight, slanted, power = (
        cv2.GaussianBlur(each, (0, 0), DIRECTION_SIGMA_CELLS)
        for each in (x * x - y * y, 2 * x * y, x * x + y * y)
    )
    return float(np.mean(np.hypot(straight, slanted) / (power + 1e-9)))


def pyramid(image: Image, sides: Sequence[int]) -> list[Floats]:
    """The lines of a grey picture at several sizes, the smallest first."""
    light = log_light(image)
    return [lines(light, side) for side in sides]


def frames_in_place(one: Crop, other: Crop) -> tuple[complex, complex]:
    """The turn and shift, in sides of the core, that lay the two crops' frames on each other.

    A ready-made crop is its own frame.
    """
    if not len(one.corners) or not len(other.corners):
        return 1, 0
    mine, theirs = (each.corners @ np.array([1, 1j]) for each in (one, other))
    across, stretch = theirs[1] - theirs[0], math.sqrt(other.image.shape[1] / len(other.image))
    return (mine[1] - mine[0]) / across, (mine - theirs).mean() / across * stretch


class Anchor:
    """The picture on which others are laid."""

    def __init__(self, levels: Sequence[Floats]) -> None:
        rows, columns = levels[-1].shape
        self._mesh = _mesh(*_node_counts(rows, columns))
        self._levels = [_Level(each, self._mesh) for each in levels]

    def rigid(self, turn: complex = 1, shift: complex = 0) -> Moves:
        """The moves that take each node to node * turn + shift."""
        moves = self._mesh.rest * (turn - 1) + shift
        return np.array([moves.real, moves.imag], np.float32)

    def search(self, other: Sequence[Floats], turns: Sequence[complex] = (1,)) -> Moves:
        """The best shift of the smallest size, under the best of some complex turns and scales."""
        own, (rows, columns) = self._levels[0].lines, other[0].shape
        top, left = round(rows * SEARCH_RIM), round(columns * SEARCH_RIM)
        middle, found = ((columns - 1) / 2, (rows - 1) / 2), []
        for turn in turns:
            matrix = cv2.getRotationMatrix2D(middle, np.angle(turn, deg=True), 1 / abs(turn))
            turned = cv2.warpAffine(other[0], matrix, (columns, rows))
            fits = cv2.matchTemplate(turned, own[top:-top, left:-left], cv2.TM_CCORR_NORMED)
            _, fit, _, (x, y) = cv2.minMaxLoc(fits)
            found.append((fit, turn, complex(x - left, y - top) / math.sqrt(own.size)))
        _, turn, shift = max(found, key=lambda each: each[0])
        return self.rigid(turn, shift * turn)

    def fit(self, other: Sequence[Floats], moves: Moves, steps: Sequence[int]) -> Moves:
        """Refine some moves, in so many steps at each size."""
        for level, theirs, count in zip(self._levels, other, steps, strict=True):
            for _ in range(count):
                moves = level.step(theirs, moves)
        return moves

    def likeness(self, other: Sequence[Floats], moves: Moves) -> float:
        """The correlation of the lines once they are laid over each other, over all the sizes."""
        pairs = zip(self._levels, other, strict=True)
        return sum(level.likeness(theirs, moves) for level, theirs in pairs) / len(other)


def warped(image: Image, moves: Moves, method: int = cv2.INTER_LINEAR) -> Image:
    """The other picture, at any size, as it looks when it is laid on the anchor."""
    rows, columns = image.shape
    down, across = _spread(rows, moves.shape[1]), _spread(columns, moves.shape[2])
    x, y = down @ (moves * math.sqrt(image.size)) @ across.T
    x += np.arange(columns, dtype=np.float32)
    y += np.arange(rows, dtype=np.float32)[:, None]
    return cv2.remap(image, x, y, method, borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True, eq=False)
class _Mesh:
    rest: Floats
    """The nodes as x + iy, from the middle."""
    stiffness: Floats
    """The inverse covariance of the flattened moves."""


def _node_counts(rows: int, columns: int) -> tuple[int, int]:
    stretch = math.sqrt(columns / rows)
    return max(1, round(MESH_CELLS / stretch)) + 1, max(1, round(MESH_CELLS * stretch)) + 1


@lru_cache(maxsize=16)
def _mesh(rows: int, columns: int) -> _Mesh:
    stretch = math.sqrt((columns - 1) / (rows - 1))
    xs, ys = np.linspace(-0.5, 0.5, columns) * stretch, np.linspace(-0.5, 0.5, rows) / stretch
    rest = xs + 1j * ys[:, None]
    nodes = rest.ravel()
    covariance = (
        SHIFT_SPREAD**2
        + AFFINE_SPREAD**2 * np.outer(nodes, nodes.conj()).real
        + BEND_SPREAD**2 * np.exp(-0.5 * (abs(nodes[:, None] - nodes) / BEND_LENGTH) ** 2)
        + (BEND_SPREAD / 10) ** 2 * np.eye(len(nodes))
    )
    return _Mesh(rest, np.kron(np.eye(2), np.linalg.inv(covariance)))


@lru_cache(maxsize=64)
def _spread(cells: int, nodes: int) -> Floats:
    """The (cells, nodes) matrix that joins the nodes' values by straight lines."""
    places = (np.arange(cells) + 0.5) / cells * (nodes - 1)
    return np.asarray(np.maximum(0, 1 - abs(places[:, None] - np.arange(nodes))), np.float32)


class _Level:
    """One size of the anchor."""

    def __init__(self, own: Floats, mesh: _Mesh) -> None:
        self.lines, self._stiffness = own, mesh.stiffness
        top, left = (max(1, round(side * RIM)) for side in own.shape)
        self._inner = np.s_[top:-top, left:-left]
        self._down, self._across = map(_spread, own.shape, mesh.rest.shape)
        self._slopes = np.zeros((2, *own.shape), np.float32)
        for slope, whole in zip(self._slopes, np.gradient(own)[::-1], strict=True):
            slope[self._inner] = whole[self._inner] * math.sqrt(own.size)
        down, across = (
            (each[:, :, None] * each[:, None]).reshape(len(each), -1)
            for each in (self._down, self._across)
        )
        rows, columns = mesh.rest.shape
        pooled = down.T @ (self._slopes[:, None] * self._slopes) @ across
        curvature = pooled.reshape(2, 2, rows, rows, columns, columns).transpose(0, 2, 4, 1, 3, 5)
        self._solver = np.linalg.inv(
            SLOPE_SHARE * curvature.reshape(mesh.stiffness.shape) + mesh.stiffness
        )

    def step(self, other: Floats, moves: Moves) -> Moves:
        pull = self._down.T @ (self._slopes * (self.lines - warped(other, moves))) @ self._across
        change = self._solver @ (pull.ravel() - self._stiffness @ moves.ravel())
        moved: Moves = moves + change.astype(np.float32).reshape(moves.shape)
        return moved

    def likeness(self, other: Floats, moves: Moves) -> float:
        return correlation(self.lines[self._inner], warped(other, moves)[self._inner])


def correlation(one: Floats, other: Floats) -> float:
    return float(np.vdot(one, other) / math.sqrt(np.vdot(one, one) * np.vdot(other, other) + 1e-9))
