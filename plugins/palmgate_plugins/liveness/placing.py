"""First guesses at where the pixels of one snapshot lie in another."""

import cv2
import numpy as np

from palmgate.values import Floats, resized
from palmgate_plugins.liveness.region import Region
from palmgate_plugins.liveness.snapshot import BASES, MIDDLE_PX, SIDE_PX, Snapshot

PALM_WEIGHT = 3
JOINT_PLAY_PX = 2.0
"""Joints that disagree by more than this count for less and less: their finger has moved."""
STIFFNESS_PX2 = 100
ROUNDS = 4

WARPS = np.outer(np.geomspace(0.76, 1.32, 5), np.exp(1j * np.linspace(-0.3, 0.3, 5))).ravel()
"""The zooms and turns that a search tries."""
SHRINK = 2
REACH_PX = 8
"""Of a search, in shrunken pixels."""
SPECTRUM_PX = (48, 48)


def by_joints(region: Region, source: Snapshot) -> Floats:
    """By the affine map on which most of the landmarks agree."""
    joints = region.snapshot.joints
    terms, moves = affine_terms(joints), source.joints - joints
    trust = np.ones(len(joints))
    trust[[0, *BASES]] = PALM_WEIGHT
    weights, stiffness = trust, np.diag([STIFFNESS_PX2, STIFFNESS_PX2, 0])
    for _ in range(ROUNDS):
        weighted = terms.T * weights
        affine = np.linalg.solve(weighted @ terms + stiffness, weighted @ moves)
        weights = trust / (1 + (abs(terms @ affine - moves) / JOINT_PLAY_PX) ** 2)
    return np.asarray(region.places + affine_terms(region.places) @ affine)


class Search:
    """Finds a picture of a hand where it is faint or partly hidden, and the landmarks mislead."""

    def __init__(self, hand: Region) -> None:
        self.source = hand.snapshot
        small = _small(hand, hand.of(self.source.fine[0]))
        small /= np.linalg.norm(small) + 1e-6
        middle = (MIDDLE_PX.real / SHRINK, MIDDLE_PX.imag / SHRINK)
        moves = (cv2.getRotationMatrix2D(middle, -np.angle(w, deg=True), abs(w)) for w in WARPS)
        warped = np.array([cv2.warpAffine(small, move, small.shape) for move in moves])
        self._spectra = np.fft.rfft2(warped / abs(WARPS)[:, None, None], SPECTRUM_PX).conj()

    def within(self, region: Region, levels: Floats) -> tuple[float, Floats]:
        """How strongly it shows in these levels of the region, and where its pixels lie in it."""
        fits = np.fft.irfft2(np.fft.rfft2(_small(region, levels), SPECTRUM_PX) * self._spectra)
        near = np.arange(-REACH_PX, REACH_PX + 1)
        fits = fits[:, near[:, None], near]
        warp, down, right = np.unravel_index(fits.argmax(), fits.shape)
        middle = MIDDLE_PX + SHRINK * complex(near[right], near[down])
        return float(fits.max()), (region.places - middle) / WARPS[warp] + MIDDLE_PX


def affine_terms(places: Floats) -> Floats:
    """For each place, the three terms of an affine map."""
    offsets = places - MIDDLE_PX
    return np.column_stack([offsets.real, offsets.imag, np.ones(len(places))])


def _small(region: Region, levels: Floats) -> Floats:
    """With its strongest edges tamed, since they may be the other picture's."""
    picture = np.zeros((SIDE_PX, SIDE_PX), np.float32)
    picture[region.rows, region.columns] = np.tanh(levels / (2 * levels.std() + 1e-6))
    return resized(picture, SIDE_PX // SHRINK, SIDE_PX // SHRINK)
