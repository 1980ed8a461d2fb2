"""Finds the two edges of each finger in the frame, on any background."""

import cv2
import numpy as np

from palmgate.values import Floats, Image

STRIP_ROWS = 16
STEPS = 24
"""Samples in half the width of a strip. The distances below are in samples from its axis."""
NEAREST, USUAL, FURTHEST = 5, 10, 18
USUAL_PLAY = 4.0
"""Edges far from the usual place are likelier to be the background's, and count for less."""
INSIDE = 3
LEAST_EDGE = 0.015
"""The weakest edge that counts: its change in one sample, as a share of the finger's colour."""
LEAST_PROMINENCE = 1.6
"""How much steeper an edge must be than the inside. A patterned cover is equally steep all over."""
CREST = 0.6
"""An edge lies in the middle of all that is this near to its steepest, which blur doesn't move."""

_ACROSS = np.linspace(-1, 1, 2 * STEPS + 1)
_PLACES = np.arange(NEAREST, FURTHEST + 1)
_TRUST = np.exp(-0.5 * ((_PLACES - USUAL) / USUAL_PLAY) ** 2)


def edges(
    frame: Image, starts: Floats, ends: Floats, sides: Floats
) -> tuple[Floats, Floats, Floats]:
    """Where each finger begins and ends across its strip, and how steep those two edges are.

    Places run from -1 to 1, and are NaN where no edge is seen.
    A strip runs from start to end and reaches `side` to either side. All are complex pixels.
    """
    axes = np.linspace(starts, ends, STRIP_ROWS, axis=1)
    places = (axes[..., None] + sides[:, None, None] * _ACROSS).astype(np.complex64)
    mesh = places.view(np.float32).reshape(-1, _ACROSS.size, 2)
    strips = cv2.remap(frame, mesh, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    strips = strips.reshape(*places.shape, -1).astype(np.float32)
    # Averaging along the finger keeps its edges and washes out those of things behind it.
    slopes = np.linalg.norm(np.gradient(strips, axis=2), axis=3).mean(axis=1)
    slopes /= np.linalg.norm(strips[:, :, STEPS].mean(axis=1), axis=1, keepdims=True) + 1
    slopes = cv2.GaussianBlur(slopes, (7, 1), 1.0)
    inside = slopes[:, STEPS - INSIDE : STEPS + INSIDE + 1].min(axis=1)
    floors = np.maximum(LEAST_EDGE, LEAST_PROMINENCE * inside)
    rows, columns = frame.shape[:2]
    in_view = (axes.real >= 0) & (axes.real < columns) & (axes.imag >= 0) & (axes.imag < rows)
    floors[~in_view.all(axis=1)] = np.inf
    (near, near_slope), (far, far_slope) = (
        np.array([_edge(*each) for each in zip(slopes[:, STEPS::way], floors, strict=True)]).T
        for way in (-1, 1)
    )
    return -near / STEPS, far / STEPS, (near_slope + far_slope) / 2


def _edge(slope: Floats, floor: float) -> tuple[float, float]:
    """The likeliest crest of the slope, going outwards from the axis, and its height."""
    heights = slope[_PLACES]
    crests = (heights >= floor) & (heights >= np.maximum(slope[_PLACES - 1], slope[_PLACES + 1]))
    if not crests.any():
        return np.nan, np.nan
    peak = _PLACES[(crests * heights * _TRUST).argmax()]
    around = np.arange(peak - INSIDE, peak + INSIDE + 1)
    weights = np.clip(slope[around], CREST * slope[peak], slope[peak]) - CREST * slope[peak]
    return float(around @ weights / weights.sum()), float(slope[peak])
