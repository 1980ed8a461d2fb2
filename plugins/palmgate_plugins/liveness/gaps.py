"""Measures the three gaps between the fingers, in finger widths.

Tilting or bending a picture squeezes a gap and the fingers beside it alike, so on any one line
across them their ratio stays as printed. Only fingers that really move change it. The landmarks say
where to look, but the widths come from edges in the frame: the model invents what it can't see.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from palmgate.values import Floats, Image

STRIP_ROWS = 16
STRIP_STEPS = 24
"""Samples across a strip for each pitch: the distance between the bases of neighbouring fingers."""
EDGE_PITCHES = (0.2, 0.75)
"""How near to a finger's axis, and how far from it, its edge may lie."""
LEAST_EDGE = 0.02
"""The weakest edge that counts: its change for each sample, as a share of the finger's colour."""
SHORTEST_PITCHES = 0.6
"""A shorter strip means a finger that is folded away."""
LEAST_PITCH_PX = 8

_ACROSS = np.linspace(-1, 1, 2 * STRIP_STEPS + 1)


@dataclass(frozen=True, eq=False)
class Gaps:
    """From the index finger to the little finger. What could not be seen is NaN."""

    seen: Floats
    """The three gaps, by the edges in the frame."""
    modelled: Floats
    """The same by the landmarks alone, against the width of the palm."""
    widths: Floats
    """The four fingers' widths, in pitches."""


def measure(frame: Image, landmarks: Floats) -> Gaps | None:
    """The gaps around the fingers' last joints, or None if these can't be a hand's landmarks."""
    if not np.isfinite(landmarks).all():
        return None
    base, middle, last, tip = (landmarks[5:, 0] + 1j * landmarks[5:, 1]).reshape(4, 4).T
    pitch = (base[3] - base[0]) / 3
    starts, ends = (2 * middle + last) / 3, (2 * last + tip) / 3
    lengths = abs(ends - starts)
    if abs(pitch) < LEAST_PITCH_PX or not lengths.all():
        return None
    sides = 1j * (ends - starts) / lengths
    sides *= np.copysign(abs(pitch), (sides / pitch).real)
    rows = np.linspace(starts, ends, STRIP_ROWS, axis=1)
    near, far = _edges(frame, rows[..., None] + sides[:, None, None] * _ACROSS)
    widths = np.where(lengths > SHORTEST_PITCHES * abs(pitch), far - near, np.nan)
    axes = (starts + ends) / 2
    return Gaps(
        _gaps(axes + sides * (near + far) / 2, sides, widths),
        _gaps(axes, sides, np.full(4, 0.8)),
        widths,
    )


def _gaps(centres: Floats, sides: Floats, widths: Floats) -> Floats:
    """Neighbours differ in length, so their distance is taken square to their common direction."""
    across = sides[1:] + sides[:-1]
    with np.errstate(invalid="ignore", divide="ignore"):
        apart = (np.diff(centres) / across).real * abs(across) / abs(sides[0])
    gaps: Floats = 2 * apart / (widths[1:] + widths[:-1]) - 1
    return gaps


def _edges(frame: Image, places: Floats) -> tuple[Floats, Floats]:
    """Where each finger begins and ends across its strip, in pitches from its axis."""
    x, y = (
        part.reshape(-1, _ACROSS.size).astype(np.float32) for part in (places.real, places.imag)
    )
    strips = cv2.remap(frame, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    # Averaging along the finger keeps its edges and washes out what lies behind it.
    profiles = strips.reshape(*places.shape, -1).mean(axis=1)
    skin = profiles[:, STRIP_STEPS - 3 : STRIP_STEPS + 4].mean(axis=1, keepdims=True)
    unlike = np.linalg.norm(profiles - skin, axis=2) / (np.linalg.norm(skin, axis=2) + 1)
    outwards = np.concatenate([unlike[:, STRIP_STEPS::-1], unlike[:, STRIP_STEPS:]])
    reach = np.array([_edge(profile) for profile in outwards]).reshape(2, 4)
    rows, columns = frame.shape[:2]
    axis = places[..., STRIP_STEPS]
    in_view = (axis.real >= 0) & (axis.real < columns) & (axis.imag >= 0) & (axis.imag < rows)
    reach[:, ~in_view.all(axis=1)] = np.nan
    return -reach[0], reach[1]


def _edge(unlike: Floats) -> float:
    """Where the colour leaves the finger's own most steeply, in pitches."""
    first, last = (round(pitches * STRIP_STEPS) for pitches in EDGE_PITCHES)
    slope = (unlike[first : last + 3] - unlike[first - 2 : last + 1]) / 2
    peak = int(slope[1:-1].argmax()) + 1
    before, top, after = slope[peak - 1 : peak + 2]
    if top < LEAST_EDGE or top <= max(before, after):
        return np.nan
    return (
        float(first - 1 + peak + (after - before) / (2 * (2 * top - before - after))) / STRIP_STEPS
    )
