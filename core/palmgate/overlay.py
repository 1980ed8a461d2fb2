"""Tells a match of skin from a match of something that lies over every picture.

Text, a logo, a mesh, scratches or a sensor's pattern belong to the frame. So they fit best when
one frame is merely slid over the other, with no turn, zoom or bend, and the palms under them then
differ. An owner who rests a hand in the same place also fits without bending, but leaves no
difference. This looks at the crops alone, so it guards every matcher.
"""

import cmath
import math
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from palmgate.alignment import TURNS, Anchor, Moves, correlation, frames_in_place, lines, warped
from palmgate.values import Crop, Floats, log_light, resized

SIDE_CELLS = 96
LEVELS, STEPS = (0.33, 0.55, 1.0), (3, 2, 2)
"""The sizes at which the skin is bent, as shares of the whole, and the steps at each."""
REACH = 0.85
"""How far the pictures are slid, as a share of each side. No matcher reaches as far."""
LARGEST_ZOOM = 1.7
"""No matcher pairs a pattern with itself at scales that are further apart."""
LEAST_IN_PLACE, LEAST_SLID, LEAST_SLID_IN_OVERLAP = 0.05, 0.14, 0.25
"""Correlations of the fine lines that may be a pattern's: with the frames on each other, and at
the best of all other shifts, where chance reaches further and only a repeating pattern fits."""
IN_PLACE_CELLS, SMEAR_CELLS = 0.75, 3.0
"""How far from its place a pattern may seem to lie: in a photo, and in a stack."""
FINDER_PLAY_CELLS = 8
"""How differently a finder may cut one hand in one pose."""
LEAST_GAIN, GAIN_PER_DISAGREEMENT, ENOUGH_GAIN = 0.038, 0.7, 0.3
"""What bending must add to that correlation to show that it is skin that fits. Where little
agrees, the mesh is free to pull two strangers' lines together, so more is asked."""
IN_PLACE_SUSPICION = 2.2
"""How many times more is asked where the frames lie right on each other, as hands seldom do."""
LEAST_GAIN_ALONE = 0.025
"""The same for a hand that has moved in a picture where nothing repeats."""
SHORTEST_REPEAT_CELLS, LEAST_REPEAT = 8, 0.17
"""A long crease fits itself over a shorter way, or less well."""
LEAST_OVERLAP = 0.35
AGREEMENT_SIGMA_CELLS = 3.5
RELIEF_BAND_CELLS = (2.5, 5.0)
"""The scale of a palm's mounds and main creases. Noise and lighting have little there."""
NOISE_BAND_CELLS, NOISE_IN_RELIEF = (0.5, 1.2), 0.28
"""Where a camera's noise is measured, and how much of it reaches the relief's band."""
LEAST_DIFFERENCE, DIFFERENCE_PER_GAIN = 0.005, 0.05
"""In that band, as a share of the brightness. Two palms differ by more, even under half a veil.
The more that bending helps, the less can a pattern have dimmed them."""
LOUDEST_PERCENTILE = 98
_INNER = np.s_[4:-4, 4:-4]


def fits_by_overlay(one: Crop, other: Crop) -> bool:
    """Whether what two crops share may be a pattern of the camera's, and not their skin."""
    return any(_fits(one, each) for each in _in_frame_of(one, other))


def _in_frame_of(one: Crop, other: Crop) -> Iterator[Crop]:
    """The other crop with its place in the first one's frame, as far as that can be guessed.

    A picture may have been saved at another size, cut down, or turned by a quarter or two.
    """
    if not len(one.corners) or not len(other.corners) or one.frame_size is None:
        yield other
        return
    sizes = np.array([one.frame_size, other.frame_size or one.frame_size])
    mine, theirs = (sizes - 1) @ np.array([1, 1j]) / 2
    quarters = round(cmath.phase(frames_in_place(one, other)[0]) / (math.pi / 2))
    points = other.corners @ np.array([1, 1j]) - theirs
    for zoom in {1.0, *(np.sort(sizes[0]) / np.sort(sizes[1])).tolist()}:
        moved = points * zoom * 1j**quarters + mine
        yield replace(other, corners=np.column_stack([moved.real, moved.imag]))


def _fits(one: Crop, other: Crop) -> bool:
    turn, in_place = frames_in_place(one, other)
    if not 1 / LARGEST_ZOOM < abs(turn) < LARGEST_ZOOM:
        return False
    in_place *= SIDE_CELLS / turn
    own, theirs = _Light(one, one).core(), _Light(other, one)
    shift = _best_shift(own, theirs.core(turn), in_place)
    if shift is None:
        return False
    shared = _overlap(own, shift)
    slid = _Pair(own[shared], theirs.core(turn, shift)[shared])
    rigid = slid.fit()
    moved = abs(shift - in_place)
    if moved > SMEAR_CELLS / 2 and rigid < LEAST_SLID_IN_OVERLAP:
        return False
    if slid.difference() < LEAST_DIFFERENCE:
        return False
    moves = slid.bend(searching=False)
    # The mesh also mends the shift, which must not count as bending.
    rigid = max(rigid, slid.fit(np.full_like(moves, np.median(moves, (1, 2), keepdims=True))))
    if (bent := slid.fit(moves)) < rigid:
        moves *= 0
    wanted = GAIN_PER_DISAGREEMENT * (1 - slid.agreement(moves)) ** 2
    if moved <= IN_PLACE_CELLS:
        wanted = LEAST_GAIN + IN_PLACE_SUSPICION * wanted
    elif moved > SMEAR_CELLS and not _may_repeat(own, theirs.core(turn, in_place), in_place):
        wanted = LEAST_GAIN_ALONE
    elif moved > SMEAR_CELLS or abs(shift) > FINDER_PLAY_CELLS:
        wanted += LEAST_GAIN
    skin = rigid + min(wanted, ENOUGH_GAIN)
    allowed = LEAST_DIFFERENCE + DIFFERENCE_PER_GAIN * min(max(bent - rigid, 0), LEAST_GAIN)
    if bent >= skin or slid.difference(moves) < allowed:
        return False
    # Under a faint pattern, the owner's skin may fit far better somewhere else.
    free = _Pair(own, theirs.core())
    return free.fit(free.bend(searching=True)) < skin


class _Light:
    """A crop at the working size, in the shape of another."""

    def __init__(self, crop: Crop, like: Crop) -> None:
        shape = np.array(like.image.shape[::-1])
        self._core = np.rint(shape * SIDE_CELLS / math.sqrt(shape.prod())).astype(int)
        self._whole = np.rint(self._core * (1 + 2 * crop.margin)).astype(int)
        self._light = resized(log_light(crop.image), *self._whole.tolist())

    def core(self, turn: complex = 1, shift: complex = 0) -> Floats:
        origin = complex(*self._whole - 1) / 2 + turn * (shift - complex(*self._core - 1) / 2)
        matrix = [[turn.real, -turn.imag, origin.real], [turn.imag, turn.real, origin.imag]]
        return cv2.warpAffine(
            self._light,
            np.array(matrix),
            self._core.tolist(),
            flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )


class _Pair:
    """Two pictures of one size. Without moves, they are compared as they lie."""

    def __init__(self, own: Floats, other: Floats) -> None:
        self._light = own, other
        sides = [round(share * math.sqrt(own.size)) for share in LEVELS]
        self._own, self._other = ([lines(each, side) for side in sides] for each in (own, other))

    def bend(self, searching: bool) -> Moves:
        anchor = Anchor(self._own)
        start = anchor.search(self._other, TURNS) if searching else anchor.rigid()
        return anchor.fit(self._other, start, STEPS)

    def fit(self, moves: Moves | None = None) -> float:
        """The correlation of the finest lines."""
        return correlation(self._own[-1][_INNER], _moved(self._other[-1], moves)[_INNER])

    def agreement(self, moves: Moves) -> float:
        """The mean of the local correlations at the middle size."""
        own, other = self._own[1], warped(self._other[1], moves)
        both, first, second = (
            cv2.GaussianBlur(product, (0, 0), AGREEMENT_SIGMA_CELLS)[2:-2, 2:-2]
            for product in (own * other, own * own, other * other)
        )
        return float(np.mean(both / np.sqrt(first * second + 1e-9)))

    def difference(self, moves: Moves | None = None) -> float:
        """How deep the relief is that only one picture has."""
        left = self._light[0] - _moved(self._light[1], moves)
        relief, noise = (_power(left, band) for band in (RELIEF_BAND_CELLS, NOISE_BAND_CELLS))
        return math.sqrt(max(0, relief - NOISE_IN_RELIEF**2 * noise))


def _power(light: Floats, sigmas: tuple[float, float]) -> float:
    fine, coarse = (cv2.GaussianBlur(light, (0, 0), sigma) for sigma in sigmas)
    power = (fine - coarse)[_INNER][::2, ::2] ** 2
    return float(np.minimum(power, np.percentile(power, LOUDEST_PERCENTILE)).mean())


def _moved(picture: Floats, moves: Moves | None) -> Floats:
    return picture if moves is None else warped(picture, moves, cv2.INTER_CUBIC)


def _overlap(own: Floats, shift: complex) -> tuple[slice, ...]:
    """The part of a core that another still covers once it is shifted."""
    steps = zip((round(shift.imag), round(shift.real)), own.shape, strict=True)
    return tuple(slice(max(0, -step), max(0, side - max(0, step))) for step, side in steps)


def _slid(own: Floats, other: Floats) -> tuple[Floats, int, int]:
    """The correlation of the fine lines at each shift, and the column and row of no shift."""
    own, other = (lines(each, SIDE_CELLS)[_INNER] for each in (own, other))
    down, across = (round(side * REACH) for side in own.shape)
    padded = cv2.copyMakeBorder(other, down, down, across, across, cv2.BORDER_CONSTANT)
    fits = cv2.matchTemplate(padded, own, cv2.TM_CCORR) / (cv2.norm(own) * cv2.norm(other) + 1e-6)
    # Chance reaches equally far at every shift once each is scaled by the root of its overlap.
    rows, columns = (
        1 - abs(np.arange(-reach, reach + 1, dtype=np.float32)) / side
        for reach, side in zip((down, across), own.shape, strict=True)
    )
    return fits / np.sqrt(np.outer(rows, columns)), across, down


def _may_repeat(own: Floats, other_in_place: Floats, in_place: complex) -> bool:
    """A pattern that fits when slid also fits with the frames on each other, or fits itself."""
    shared = _overlap(own, in_place)
    if own[shared].size < LEAST_OVERLAP * own.size:
        return True
    if _Pair(own[shared], other_in_place[shared]).fit() >= LEAST_IN_PLACE:
        return True
    fits, across, down = _slid(own, own)
    cv2.circle(fits, (across, down), SHORTEST_REPEAT_CELLS, 0, cv2.FILLED)
    return bool(fits.max() >= LEAST_REPEAT)


def _best_shift(own: Floats, other: Floats, in_place: complex) -> complex | None:
    """Where the fine lines fit best, to a fraction of a cell, if they fit anywhere."""
    fits, across, down = _slid(own, other)
    leads: Floats = fits - LEAST_SLID
    x, y = round(in_place.real) + across, round(in_place.imag) + down
    if 0 <= y < len(leads) and 0 <= x < leads.shape[1]:
        leads[y, x] = fits[y, x] - LEAST_IN_PLACE
    _, lead, _, (x, y) = cv2.minMaxLoc(leads[1:-1, 1:-1])
    if lead < 0:
        return None
    around = fits[y : y + 3, x : x + 3]
    return complex(x + 1 - across + _vertex(around[1]), y + 1 - down + _vertex(around[:, 1]))


def _vertex(three: Floats) -> float:
    """Where the parabola through three values peaks, from the middle one."""
    before, middle, after = three.tolist()
    bulge = 2 * middle - before - after
    return min(max((after - before) / (2 * bulge), -0.5), 0.5) if bulge > 0 else 0.0
