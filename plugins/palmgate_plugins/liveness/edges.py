"""Finds the two edges of each finger in the frame, on any background."""

import cv2
import numpy as np

from palmgate.values import Floats, Image

STRIP_ROWS = 16
STEPS = 24
"""Samples in half the width of a strip."""
NEAREST, FURTHEST = 5, 19
"""The samples from a finger's axis between which its edge may lie."""
SKIN_STEPS = 3
"""The samples on each side of the axis that give the finger's own colour."""
LEAST_EDGE = 0.02
"""The weakest edge that counts: its change in one sample, as a share of the finger's colour."""

_ACROSS = np.linspace(-1, 1, 2 * STEPS + 1)


def edges(frame: Image, starts: Floats, ends: Floats, sides: Floats) -> tuple[Floats, Floats]:
    """Where each finger begins and ends across its strip, from -1 to 1; NaN where it isn't seen.

    A strip runs from start to end and reaches `side` to either side. All are complex pixels.
    """
    axes = np.linspace(starts, ends, STRIP_ROWS, axis=1)
    places = (axes[..., None] + sides[:, None, None] * _ACROSS).astype(np.complex64)
    mesh = places.view(np.float32).reshape(-1, _ACROSS.size, 2)
    strips = cv2.remap(frame, mesh, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    # Averaging along the finger keeps its edges and washes out what lies behind it.
    profiles = strips.reshape(*places.shape, -1).mean(axis=1)
    skin = profiles[:, STEPS - SKIN_STEPS : STEPS + SKIN_STEPS + 1].mean(axis=1, keepdims=True)
    unlike = np.linalg.norm(profiles - skin, axis=2) / (np.linalg.norm(skin, axis=2) + 1)
    reach = np.array([[_edge(each[STEPS::way]) for each in unlike] for way in (-1, 1)]) / STEPS
    rows, columns = frame.shape[:2]
    in_view = (axes.real >= 0) & (axes.real < columns) & (axes.imag >= 0) & (axes.imag < rows)
    reach[:, ~in_view.all(axis=1)] = np.nan
    return -reach[0], reach[1]


def _edge(unlike: Floats) -> float:
    """The middle of the steepest slope away from the finger's colour, which blur leaves in place."""
    slope = np.concatenate([[0], (unlike[2:] - unlike[:-2]) / 2, [0]])
    peak = NEAREST + int(slope[NEAREST : FURTHEST + 1].argmax())
    if slope[peak] < LEAST_EDGE:
        return np.nan
    above = slope - slope[peak] / 2
    gentle = np.flatnonzero(above < 0)
    steep = np.arange(gentle[gentle < peak][-1] + 1, gentle[gentle > peak][0])
    return float(steep @ above[steep] / above[steep].sum())
