"""Ties a palm to the movement: the same skin must be seen with a digit somewhere else.

A photo that takes a live hand's place fails, since it is only ever seen in one pose. So does one
that fades in over the hand: as long as its palm shows strongly, so do all its digits.
"""

import numpy as np

from palmgate.values import Floats
from palmgate_plugins.liveness.imitation import roughly, sampled
from palmgate_plugins.liveness.placing import affine_terms
from palmgate_plugins.liveness.region import Region
from palmgate_plugins.liveness.snapshot import DIGITS, Snapshot

LEAST_LIKENESS = 0.42
"""Strangers reach 0.35. The skin of a hand in mid-movement is creased and blurred."""
MOST_PALM_ERROR = 0.5
"""A second palm that shows through the first adds to it."""
LEAST_PALM_STRENGTH = 0.85
MOST_DIGIT_STRENGTH = 0.25
"""How strongly a part of one frame shows in the other: 1 is in full, and 0 not at all."""


def has_moved(shown: Snapshot, other: Snapshot) -> bool:
    """Whether the other frame has this one's palm, but has lost one of its digits."""
    if shown.skin.likeness(other.skin) < LEAST_LIKENESS:
        return False
    palm = Region.palm(shown)
    fake = roughly(palm, [other])
    (places,) = fake.places
    if fake.error > MOST_PALM_ERROR or _strength(palm, other, places) < LEAST_PALM_STRENGTH:
        return False
    affine = np.linalg.lstsq(affine_terms(palm.places), places, rcond=None)[0]
    digits = (Region.around(shown, digit[None, 1:], palm=False) for digit in DIGITS)
    return any(
        _strength(digit, other, affine_terms(digit.places) @ affine) <= MOST_DIGIT_STRENGTH
        for digit in digits
        if digit.rows.size
    )


def _strength(region: Region, other: Snapshot, places: Floats) -> float:
    levels = region.of(region.snapshot.fine[0])
    return float(sampled(other.fine[:1], places)[0] @ levels / (levels @ levels + 1e-6))
