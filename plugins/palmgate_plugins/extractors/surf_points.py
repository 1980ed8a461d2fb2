"""SURF's detector: maxima, over place and scale, of a Hessian made of box filters.

After Bay, Ess, Tuytelaars and Van Gool, "Speeded-Up Robust Features" (2008), section 3.
"""

import cv2
import numpy as np

from palmgate.values import Floats, Image

LAYERS_PER_OCTAVE = 4
SCALE_PER_FILTER_PX = 1.2 / 9
"""The 9 px filter stands for a Gaussian with a sigma of 1.2 px."""
DIAGONAL_WEIGHT = 0.9
"""Makes up for the energy that box filters have and Gaussians don't (equation 3)."""
WHITE = 255

_NEIGHBOURS = np.ones((3, 3), np.uint8)


def interest_points(image: Image, octaves: int, threshold: float) -> Floats:
    """Rows of x, y, scale and response, strongest first. White counts as 1 in the response."""
    reach = _filter_sizes(octaves - 1)[-1] // 2
    # Mirroring lets the large filters reach the edge of a small crop.
    sums = cv2.integral(np.pad(image, reach, mode="symmetric"))
    found = []
    for octave in range(octaves):
        step, sizes = 2**octave, _filter_sizes(octave)
        layers = np.stack([_determinant(sums, reach, size, step) for size in sizes])
        x, y, layer, response = _peaks(layers, threshold).T
        size = sizes[0] + layer * (sizes[1] - sizes[0])
        found.append(np.column_stack([x * step, y * step, size * SCALE_PER_FILTER_PX, response]))
    points = np.concatenate(found)
    return np.asarray(points[np.argsort(-points[:, 3], kind="stable")])


def _filter_sizes(octave: int) -> list[int]:
    """9, 15, 21, 27 px in the first octave; 15, 27, 39, 51 px in the second; and so on."""
    return [3 * (2 ** (octave + 1) * layer + 1) for layer in range(1, LAYERS_PER_OCTAVE + 1)]


def _determinant(sums: Image, border: int, size: int, step: int) -> Floats:
    """The Hessian's determinant at every `step`th pixel, from the bordered integral image."""
    lobe, half = size // 3, size // 2

    def band(table: Image, axis: int, first: int, last: int) -> Image:
        """Sum along one axis from `first` to `last` px off each sample. Twice makes a box."""
        length = sums.shape[axis] - 1 - 2 * border
        start, stop = (
            table[(slice(None),) * axis + (slice(border + edge, border + edge + length, step),)]
            for edge in (first, last + 1)
        )
        return np.asarray(stop - start)

    def second(table: Image, axis: int) -> Image:
        middle = band(table, axis, -(lobe // 2), lobe // 2)
        return np.asarray(band(table, axis, -half, half) - 3 * middle)

    def first(table: Image, axis: int) -> Image:
        return np.asarray(band(table, axis, 1, lobe) - band(table, axis, -lobe, -1))

    xx = second(band(sums, 0, 1 - lobe, lobe - 1), 1).astype(np.float32)
    yy = band(second(sums, 0), 1, 1 - lobe, lobe - 1).astype(np.float32)
    xy = first(first(sums, 0), 1).astype(np.float32)
    return np.asarray((xx * yy - (DIAGONAL_WEIGHT * xy) ** 2) * np.float32((WHITE * size**2) ** -2))


def _peaks(layers: Floats, threshold: float) -> Floats:
    """Rows of column, row, layer and response, where no neighbour in 3x3x3 is greater."""
    around: Floats = np.stack([cv2.dilate(layer, _NEIGHBOURS) for layer in layers])
    beside: Floats = np.maximum(around[:-2], around[2:])
    greatest = np.maximum(beside, around[1:-1])[:, 1:-1, 1:-1]
    inner = layers[1:-1, 1:-1, 1:-1]
    flat = np.flatnonzero((inner >= greatest) & (inner > threshold))
    return _interpolated(layers, np.column_stack(np.unravel_index(flat, inner.shape)) + 1)


def _interpolated(layers: Floats, places: Floats) -> Floats:
    """Move each peak to the top of a quadratic through its neighbours, if that is near."""

    def at(offset: Floats) -> Floats:
        return np.asarray(layers[tuple((places + offset).T)], np.float64)

    axes = np.eye(3, dtype=int)
    centre = at(np.zeros(3, int))
    slope = np.column_stack([(at(a) - at(-a)) / 2 for a in axes])
    bend = np.empty((len(places), 3, 3))
    for i, a in enumerate(axes):
        bend[:, i, i] = at(a) + at(-a) - 2 * centre
        for j, b in enumerate(axes[:i]):
            bend[:, i, j] = bend[:, j, i] = (at(a + b) + at(-a - b) - at(a - b) - at(b - a)) / 4
    # A ridge or a plateau has no top.
    curved = np.linalg.det(bend) < 0
    shift = -np.linalg.solve(bend[curved], slope[curved, :, None])[:, :, 0]
    peaks = np.column_stack([(places[curved] + shift)[:, ::-1], centre[curved]])
    return np.asarray(peaks[np.abs(shift).max(axis=1) < 1])
