"""Measures how far apart neighbouring fingers are, in finger widths.

Tilting or bending a picture squeezes a gap and the fingers beside it alike, so their ratio stays
as printed. Only fingers that really move change it. The landmarks say where to look, but the
widths come from edges in the frame: the model invents what it can't see.
"""

from dataclasses import dataclass

import numpy as np

from palmgate.values import Floats, Image
from palmgate_plugins.liveness.edges import edges

LEAST_PITCH_PX = 8
"""A pitch is the distance between the bases of neighbouring fingers."""
SHORTEST_STRIP_PITCHES = 0.5
"""A shorter strip means a finger that is folded away."""
USUAL_WIDTH_PITCHES = 0.8


@dataclass(frozen=True, eq=False)
class Gaps:
    """From the index finger to the little finger. What could not be seen is NaN."""

    seen: Floats
    """The three distances between the fingers' middles, by their edges: about 1 if they touch."""
    modelled: Floats
    """The same by the landmarks alone, taking the fingers' width from the palm's."""
    widths: Floats
    """The four fingers' widths, in pitches."""
    crispness: float
    """How steep the fingers' edges are. Blur lowers it, and a fade halves it."""


def measure(frame: Image, landmarks: Floats) -> Gaps | None:
    """The gaps around the fingers' last joints, or None if these can't be a hand's landmarks."""
    if not np.isfinite(landmarks).all():
        return None
    base, middle, last, tip = (landmarks[5:, :2] @ np.array([1, 1j])).reshape(4, 4).T
    pitch = (base[3] - base[0]) / 3
    starts, ends = (2 * middle + last) / 3, (2 * last + tip) / 3
    lengths = abs(ends - starts)
    if abs(pitch) < LEAST_PITCH_PX or not lengths.all():
        return None
    sides = 1j * (ends - starts) / lengths
    sides *= np.copysign(abs(pitch), (sides / pitch).real)
    near, far, steepness = edges(frame, starts, ends, sides)
    widths = np.where(lengths > SHORTEST_STRIP_PITCHES * abs(pitch), far - near, np.nan)
    axes = (starts + ends) / 2
    seen = _apart(axes + sides * (near + far) / 2, sides) / ((widths[1:] + widths[:-1]) / 2)
    crispness = float(np.nansum(steepness) / max(1, np.isfinite(steepness).sum()))
    return Gaps(seen, _apart(axes, sides) / USUAL_WIDTH_PITCHES, widths, crispness)


def _apart(middles: Floats, sides: Floats) -> Floats:
    """In pitches, and square to the neighbours' common direction, since their lengths differ."""
    across = np.exp(-1j * np.angle(sides[1:] + sides[:-1]))
    apart = (np.diff(middles) * across).real / abs(sides[0])
    return np.asarray(np.where(apart > 0, apart, np.nan))
