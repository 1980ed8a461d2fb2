"""How well a frame can be faked with other frames, used as photos.

Each photo may be moved, tilted, curled a little, blurred and relit, and they may be mixed in
shares that vary from place to place, as in a fade or while one slides over another. The mix is
linear least squares, and the places follow by Gauss-Newton steps, as in Lucas and Kanade's method.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from palmgate.values import Floats
from palmgate_plugins.liveness.placing import Search, by_joints
from palmgate_plugins.liveness.region import Region
from palmgate_plugins.liveness.snapshot import Snapshot

AFFINE, QUADRATIC = 3, 6
"""How many of a region's bends a step may use."""
MIX_DAMPING, STEP_DAMPING = 3e-4, 2e-4
"""As shares of the frame's energy."""
STRIDE = 1.3
"""Steps fall short, since outliers are weighted down."""
LONGEST_STEP_PX = 3.0


@dataclass(frozen=True, eq=False)
class Imitation:
    """A mix of photos that stands in for a region of a frame."""

    places: list[Floats]
    """For each photo, where the region's pixels lie in it."""
    rest: Floats
    """What the mix leaves of each pixel."""
    error: float
    """The rest's share of the region's contrast: from 0 for a perfect fake to 1 for none."""


def roughly(region: Region, photos: Sequence[Snapshot]) -> Imitation:
    """From the landmarks' guess, with each photo at an even strength."""
    places = [by_joints(region, photo) for photo in photos]
    light = region.bends[:AFFINE]
    places = _refined(region, photos, places, light, [QUADRATIC] * 3, coarse=True).places
    return _refined(region, photos, places, light, [QUADRATIC] * 3)


def closely(region: Region, photos: Sequence[Snapshot], start: Imitation) -> Imitation:
    """From a rougher imitation, with the shares free to vary."""
    return _refined(region, photos, start.places, region.cells, [QUADRATIC] * 4)


def by_search(region: Region, searches: Sequence[Search]) -> Imitation:
    """Takes the photo that shows most strongly, then seeks the next in what that leaves."""
    left, photos = list(searches), []
    so_far = Imitation([], region.of(region.snapshot.fine[0]), 1)
    while left:
        found = [search.within(region, so_far.rest) for search in left]
        best = int(np.argmax([strength for strength, _ in found]))
        photos.append(left.pop(best).source)
        places = [*so_far.places, found[best][1]]
        so_far = _refined(region, photos, places, region.cells, [AFFINE, AFFINE, QUADRATIC])
    return closely(region, photos, so_far)


def sampled(layers: Floats, places: Floats) -> Floats:
    """Each layer's levels at these places."""
    mesh = places.astype(np.complex64).view(np.float32).reshape(1, -1, 2)
    edge = cv2.BORDER_REPLICATE
    return np.vstack(
        [cv2.remap(layer, mesh, None, cv2.INTER_LINEAR, borderMode=edge) for layer in layers]
    )


def _refined(
    region: Region,
    photos: Sequence[Snapshot],
    places: list[Floats],
    shares: Floats,
    steps: Sequence[int],
    coarse: bool = False,
) -> Imitation:
    """The best imitation on the way of these steps. A photo's share is a sum of `shares`."""
    target, *bands = (each.coarse if coarse else each.fine for each in (region.snapshot, *photos))
    levels = region.of(target[0])
    energy = float(levels @ levels) + 1e-6
    tries = []
    for bends in (*steps, 0):
        seen = np.array([sampled(*each) for each in zip(bands, places, strict=True)])
        terms = np.concatenate([seen[:, :1] * shares, seen[:, 3:]], axis=1).reshape(-1, len(levels))
        mix = _solved(terms, levels, MIX_DAMPING * energy)
        rest = levels - mix @ terms
        tries.append(Imitation(places, rest, float(np.sqrt(rest @ rest / energy))))
        if bends:
            strengths = np.maximum(mix.reshape(len(photos), -1)[:, : len(shares)] @ shares, 0)
            moves = _moves(seen[:, 1:3] * strengths[:, None], region.bends[:bends], rest, energy)
            places = list(places + moves)
    return min(tries, key=lambda each: each.error)


def _moves(slopes: Floats, bends: Floats, rest: Floats, energy: float) -> Floats:
    """For each photo, the step at each pixel that lessens the rest most."""
    trust = 1 / np.sqrt(1 + rest**2 / (2 * np.mean(rest**2) + 1e-6))
    terms = ((slopes * trust)[:, :, None] * bends).reshape(-1, len(rest))
    step = _solved(terms, rest * trust, STEP_DAMPING * energy).reshape(len(slopes), 2, -1) @ bends
    moves = STRIDE * (step[:, 0] + 1j * step[:, 1])
    return np.asarray(moves / np.maximum(1, abs(moves).max(axis=1)[:, None] / LONGEST_STEP_PX))


def _solved(terms: Floats, levels: Floats, damping: float) -> Floats:
    normal = terms @ terms.T + damping * np.eye(len(terms))
    return np.linalg.solve(normal, terms @ levels).astype(np.float32)
