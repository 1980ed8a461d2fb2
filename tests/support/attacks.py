"""Simulated visits to a door: attacks with photos, and live drawn hands. All are seeded."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from palmgate.drawn import DrawnHand, Pose, studio
from palmgate.drawn.chance import clouds, stream
from palmgate.drawn.pose import opening_and_closing
from support import sheets
from support.clutter import clutter
from support.sheets import ARC_PX, SIZE_PX, Hold

RATES_FPS = (8, 10, 15, 20, 30)
ATTACK_FRAMES = 28
STILL_FRAMES = 3
"""An attacker first and last shows the photo plainly, so that it matches."""
LIVE_SECONDS = 10
"""The default length of an attempt at the door."""
PALM_JOINTS = [0, 5, 9, 13, 17]
PALM_PLACE_PX = np.array([(304, 420), (360, 246), (316, 236), (276, 246), (240, 266)], np.float32)
"""Where a drawn right hand at rest has those joints."""
STRANGER_SEED = 900_000
KINDS = ("moved", "shaken", "curled", "folded", "covered", "flipped", "swapped")


@dataclass(frozen=True)
class Visit:
    """What the camera sees of one attempt."""

    frames: Iterator[np.ndarray]
    fps: float

    def __iter__(self):
        """Each frame with its time in seconds."""
        return ((frame, number / self.fps) for number, frame in enumerate(self.frames))


@dataclass(frozen=True)
class Loot:
    """Two photos of one hand, each lined up so that a tracker can't feel a change between them."""

    photos: tuple[np.ndarray, np.ndarray]
    left: bool

    @classmethod
    def lined_up(cls, photos, landmarks):
        wrist, index, little = landmarks[0][[0, 5, 17]] @ (1, 1j)
        left = bool(((index - wrist) / (little - wrist)).imag < 0)
        place = (SIZE_PX[0], 0) + PALM_PLACE_PX * (-1, 1) if left else PALM_PLACE_PX
        pictures = []
        for photo, joints in zip(photos, landmarks, strict=True):
            source, target = joints[PALM_JOINTS] @ (1, 1j), place @ (1, 1j)
            zoom, shift = np.polyfit(source, target, 1)
            matrix = np.array(
                [[zoom.real, -zoom.imag, shift.real], [zoom.imag, zoom.real, shift.imag]]
            )
            photo = cv2.GaussianBlur(photo, (0, 0), 0.35 / abs(zoom))
            ground = np.median(photo[::20, [0, -1]], axis=(0, 1)).tolist()
            pictures.append(cv2.warpAffine(photo, matrix, SIZE_PX, borderValue=ground))
        return cls(tuple(pictures), left)

    @classmethod
    def drawn(cls, hand):
        """An attacker's best case: fingers wide and together, and nothing else moved."""
        return cls((hand.posed(Pose(spread=1)), hand.posed(Pose(spread=0))), hand.left)


def attack(kind, loot, seed):
    """One attack of a kind in KINDS."""
    rng = stream(f"attack {kind}", seed)
    fps = rng.choice(RATES_FPS)
    on_screen = kind not in ("curled", "folded") and rng.random() < 0.5
    medium = sheets.displayed if on_screen else sheets.printed
    photos = [medium(photo, stream("medium", seed)) for photo in loot.photos]
    if rng.random() < 0.3:
        photos.reverse()
    scenes = {
        "moved": lambda: _moved(photos[0], rng),
        "shaken": lambda: _shaken(photos[0], rng),
        "curled": lambda: _bent(photos[0], curl(rng), rng),
        "folded": lambda: _bent(photos[0], _folds(rng), rng),
        "covered": lambda: _covered(photos[0], rng),
        "flipped": lambda: _flipped(photos, rng),
        "swapped": lambda: _swapped(photos[0], DrawnHand(STRANGER_SEED + seed % 4, loot.left), rng),
    }[kind]()
    quality = rng.uniform(55, 95)
    lit = (studio.exposed(scene, stream("light", seed), rng) for scene in scenes)
    return Visit((sheets.compressed(frame, quality) for frame in lit), fps)


def live(hand, seed):
    """A drawn hand that opens and closes its fingers. One frame in fifteen is badly smeared.

    For odd seeds it is in front of a cluttered room.
    """
    rng = stream("live", seed)
    fps, quality = rng.choice(RATES_FPS), rng.uniform(55, 95)

    room = clutter(rng) if seed % 2 else None

    def frames():
        for frame in islice(hand.film(seed, fps, room), LIVE_SECONDS * fps):
            if rng.random() < 1 / 15:
                frame = sheets.smeared(frame, rng.uniform(8, 14), rng.uniform(0, np.pi))
            yield sheets.compressed(frame, quality)

    return Visit(frames(), fps)


def _swings(rng, count):
    """For each frame, numbers that swing between -1 and 1 a few times, from 0 back to 0."""
    moving = ATTACK_FRAMES - 2 * STILL_FRAMES
    turns = np.pi * rng.integers(3, 7, count) * rng.choice([-1, 1], count)
    waves = np.sin(np.outer(np.arange(1, moving + 1) / (moving + 1), turns))
    return np.pad(waves, ((STILL_FRAMES, STILL_FRAMES), (0, 0)))


def _holds(rng, tilt_radians, travel_px):
    for swing in _swings(rng, 6):
        turn = swing[:3] * (tilt_radians, tilt_radians, tilt_radians / 3)
        yield turn, travel_px * (swing[3:] * (1, 0.4, 1.5) + (0, 0, 1))


def _flat(picture, turn, shift):
    return sheets.held(picture, Hold(turn, shift, np.zeros_like(ARC_PX)))


def _moved(photo, rng):
    for turn, shift in _holds(rng, rng.uniform(0.3, 0.95), rng.uniform(10, 45)):
        yield _flat(photo, turn, shift)


def _shaken(photo, rng):
    for turn, shift in _holds(rng, 0.25, 15):
        jolt = rng.normal(0, 9, 3) * turn.any()
        frame = _flat(photo, turn + jolt / 200, shift + jolt)
        yield sheets.smeared(frame, np.hypot(*jolt[:2]) * 0.6, np.arctan2(jolt[1], jolt[0]))


def curl(rng):
    """An even curl, or one of the far part alone."""
    start = rng.choice([-np.inf, rng.uniform(-40, 40)])
    return np.clip(np.maximum(ARC_PX, start) / rng.uniform(90, 220), -1.35, 1.35)


def _folds(rng):
    """One sharp fold, or pleats about as wide as a finger."""
    place, steepness = rng.uniform(-60, 60), rng.uniform(0.6, 1.2)
    if rng.random() < 0.5:
        return steepness * np.sign(ARC_PX - place)
    return steepness * np.sign(np.sin((ARC_PX - place) * np.pi / rng.uniform(25, 70)))


def _bent(photo, slopes, rng):
    heading = rng.normal(0, 0.15) if rng.random() < 0.6 else rng.uniform(0, np.pi)
    for (turn, shift), (bend,) in zip(_holds(rng, 0.3, 20), _swings(rng, 1), strict=True):
        yield sheets.held(photo, Hold(turn, shift, bend * slopes, heading))


def _covered(photo, rng):
    """A card, or bars like fingers, sweeps over the fingers: plain, skin-coloured or patterned."""
    skin, ground = photo[300:340, 300:340].mean(axis=(0, 1)), photo[100, 20]
    colour = [skin, ground, rng.uniform(0, 255, 3)][rng.integers(3)]
    mottle = 1 + rng.choice([0.02, 0.25]) * clouds(rng, photo.shape[:2], rng.uniform(8, 30))
    cover = cv2.convertScaleAbs(mottle[..., None] * colour)
    bars, low = rng.integers(1, 5), rng.uniform(130, 230)
    width = rng.uniform(100, 300) if bars == 1 else rng.uniform(12, 40)
    for (turn, shift), (sweep, fan) in zip(_holds(rng, 0.2, 15), _swings(rng, 2), strict=True):
        mask = np.zeros(photo.shape[:2], np.uint8)
        for bar in (np.arange(bars) - (bars - 1) / 2) if sweep else ():
            foot = 320 + 42 * bar + sweep * (150 if bars == 1 else 20)
            head = foot + bar * 35 * (1 + fan)
            corners = [(foot - width / 2, low), (foot + width / 2, low)]
            corners += [(head + width / 2, 0), (head - width / 2, 0)]
            cv2.fillConvexPoly(mask, np.array(corners, np.int32), 1)
        yield _flat(cv2.copyTo(cover, mask, photo.copy()), turn, shift)


def _flipped(photos, rng):
    """Changes photos by a cut, fade or wipe, tilting and curling to fake the poses between."""
    style, slopes = rng.integers(3), curl(rng) * rng.choice([0, 0.6])
    x, y = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in SIZE_PX))
    ramp = np.clip(2.2 * x if rng.random() < 0.5 else 1.6 * y + 0.6, -0.99, 0.99)
    holds = _holds(rng, rng.uniform(0, 0.5), 10)
    for (turn, shift), (swing,) in zip(holds, _swings(rng, 1), strict=True):
        share = np.clip(1.5 * swing, 0, 1) if style else float(swing > 0)
        weight = (ramp < 2 * share - 1).astype(np.float32) if style == 2 else np.full_like(x, share)
        picture = cv2.blendLinear(photos[1], photos[0], weight, 1 - weight)
        yield sheets.held(picture, Hold(turn, shift, swing * slopes))


def _swapped(photo, hand, rng):
    """The attacker's own hand takes the photo's place and moves; mostly the photo then returns."""
    returns = rng.random() < 0.75
    for number, pose in enumerate(islice(opening_and_closing(rng, 8), ATTACK_FRAMES)):
        if number < STILL_FRAMES or (returns and number >= ATTACK_FRAMES - STILL_FRAMES):
            yield photo
        else:
            yield hand.posed(Pose(pose.spread, pose.flexion))
