"""The built-in ROI finders, and ways to tell whether two sightings show the same skin."""

from functools import cache
from importlib import import_module

import cv2
import numpy as np

from palmgate.values import Sighting
from palmgate_plugins.roi.box import Box, as_points

PALM_FINDERS = ["palm", "palm-landmarks", "palm-valleys"]
KNUCKLE_FINDERS = ["knuckle", "knuckle-landmarks", "knuckle-outline"]
SAME_PLACE = 0.2
"""How far a core's corners may be from another's, in core widths. The matcher reaches further."""


def new_finder(name, **options):
    plugin = import_module(f"palmgate_plugins.roi.{name.replace('-', '_')}").palmgate_plugin()
    return plugin.create(plugin.options(**options))


finder = cache(new_finder)


def seen(name, frame, previous=None):
    """The sighting, which must not be a hint."""
    sighting = finder(name).find(frame, previous)
    assert isinstance(sighting, Sighting), sighting
    return sighting


def box(corners, move=None):
    """A core as a box, after an optional 2x3 map."""
    if move is not None:
        corners = corners @ move[:, :2].T + move[:, 2]
        if np.linalg.det(move[:, :2]) < 0:
            corners = corners[[1, 0, 3, 2]]
    points = as_points(corners)
    across = points[1] - points[0]
    return Box(points.mean(), across, abs((points[2] - points[1]) / across))


def apart(first, second, move=None):
    """The largest distance between two sightings' cores, once the first's are moved."""
    pairs = zip(first.corners, second.corners, strict=True)
    return max(box(one, move).distance(box(other)) for one, other in pairs)


def moved(frame, degrees=0, zoom=1, right=0, down=0):
    """The frame turned, zoomed and shifted by shares of its size, and the map that does so."""
    rows, columns = frame.shape[:2]
    move = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, zoom)
    move[:, 2] += (right * columns, down * rows)
    behind = np.median(frame[:8], axis=(0, 1)).tolist()
    return cv2.warpAffine(frame, move, (columns, rows), borderValue=behind), move


def rescaled(frame, zoom):
    """The frame at another size, and the map that does so."""
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    return cv2.resize(frame, None, fx=zoom, fy=zoom, interpolation=method), zoom * np.eye(2, 3)
