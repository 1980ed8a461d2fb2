"""Attacks that act out a gesture with a few photos, or swap a photo with a live hand. Seeded."""

from dataclasses import dataclass
from itertools import count, islice

import cv2
import numpy as np

from palmgate.drawn import Pose, studio
from palmgate.drawn.chance import stream
from support import sheets
from support.attacks import LIVE_SECONDS, PALM_JOINTS, Visit, curl
from support.sheets import SIZE_PX, Hold

RATES_FPS = (8, 8, 8, 10, 10, 10, 15, 15, 30)
"""Mostly slow, where real hands leave the least evidence and a Pi runs."""
STYLES = ("cut", "flipped", "flipped", "slid", "curled", "faded", "faded in hand", "faded apart")


def stills(clip, seed):
    """Two or three frames of a clip, from its fist to its open hand."""
    rng, levels = stream("stills", seed), clip.openness
    if rng.random() < 0.5:
        chosen = [levels.argmin(), abs(levels - rng.uniform(1.15, 1.45)).argmin(), levels.argmax()]
    else:
        # Frames in and around a movement are the most like a video of it.
        crossing = rng.choice(np.flatnonzero(np.diff(levels > 1.3)))
        distances = abs(np.arange(len(levels)) - crossing - 0.5)
        pools = (levels < 1.0, levels > 0, levels > 1.65)
        nearest = (np.flatnonzero(pool)[distances[pool].argsort()[:8]] for pool in pools)
        chosen = [rng.choice(each) for each in nearest]
    return [clip.at_door[number] for number in chosen[:: 2 if rng.random() < 0.2 else 1]]


def spreads(hand, seed):
    """Three photos of a drawn hand: fingers together, about halfway and wide."""
    rng = stream("spreads", seed)
    # The nearer the poses, the more a fade between them is like a movement.
    half, reach = rng.uniform(0.35, 0.65), rng.choice([1, rng.uniform(0.35, 0.7)])
    least = rng.uniform(0, 1 - reach)
    return [hand.posed(Pose(least + share * reach)) for share in (0, half, 1)]


def slideshow(photos, style, seed):
    """The photos shown in turn for a whole attempt, in one of STYLES."""
    rng = stream(f"slideshow {style}", seed)
    fps, quality = int(rng.choice(RATES_FPS)), rng.uniform(55, 95)
    if style not in ("cut", "faded"):
        medium = rng.choice([sheets.displayed, sheets.printed, lambda photo, _: photo])
        photos = [medium(photo, stream("medium", seed)) for photo in photos]
    grips = [_Grip(rng, style == "curled") for _ in photos]
    if style == "faded in hand" or (style != "faded apart" and rng.random() < 0.4):
        grips = grips[:1] * len(photos)
    change_s = 0 if style in ("cut", "flipped", "curled") else rng.uniform(0.1, 0.9)
    ramp = _ramp(rng) if style == "slid" else None
    blurs = rng.choice([0, 0.1, 0.4])

    def shown(number, seconds):
        if style in ("cut", "faded"):
            return photos[number]
        return sheets.held(photos[number], grips[number].at(seconds))

    def frames():
        for moment, (old, new, share) in enumerate(_turns(len(photos), change_s, fps, rng)):
            frame = shown(old, moment / fps)
            if share:
                frame = _mixed(frame, shown(new, moment / fps), share, ramp)
            if style not in ("cut", "faded"):
                if rng.random() < blurs:
                    frame = sheets.smeared(frame, rng.uniform(2, 14), rng.uniform(0, np.pi))
                frame = studio.exposed(frame, stream("light", seed, moment // fps), rng)
            yield sheets.compressed(frame, quality)

    return Visit(islice(frames(), LIVE_SECONDS * fps), fps)


@dataclass(frozen=True)
class Swap:
    """A live hand's gesture, with a photo of someone else's open hand laid in its place."""

    visit: Visit
    shares: np.ndarray
    """How much of each frame is the photo."""

    def most_shown(self, times):
        """The photo's largest share of the frames at these times."""
        return max((float(self.shares[round(each * self.visit.fps)]) for each in times), default=0)


def swap(own, victim, seed):
    """The photo comes before or after the live hand, or in place of its open frames."""
    rng = stream("swap", seed)
    fps, quality = int(rng.choice(RATES_FPS)), rng.uniform(70, 95)
    kept = [number for number, _ in own.timed(range(len(own.at_door)), fps, rng.integers(3))]
    kept = [kept[0]] * fps + kept + [kept[-1]] * fps
    levels, moments = own.openness[kept], np.arange(len(kept))
    plan = rng.integers(4)
    if plan == 0:
        photo_time = (moments < fps) | (moments >= len(kept) - fps)
    elif plan == 1:
        photo_time = levels > rng.uniform(1.0, 1.75)
    else:
        edge = rng.choice(np.flatnonzero(np.diff(levels > 1.55))) + rng.integers(-1, fps // 3 + 1)
        photo_time = moments > edge if plan == 2 else moments <= edge
    fade = 1 if rng.random() < 0.5 else round(rng.uniform(0.2, 1) * fps)
    shares = cv2.blur(photo_time[None].astype(float), (fade, 1))[0].round(6)
    still = rng.choice(np.flatnonzero(victim.openness > 1.7))
    photo, joints = victim.at_door[still], victim.landmarks[still]
    # Lined up with the live hand all along, or only where that is open.
    places = kept if rng.random() < 0.5 else [own.openness.argmax()] * len(kept)
    tinted = rng.random() < 0.5

    def frames():
        for number, place, share in zip(kept, places, shares, strict=True):
            frame = own.at_door[number]
            if share:
                laid = _laid_on(photo, joints, own.landmarks[place])
                if tinted:
                    tint = _skin(frame, own.landmarks[number]) / _skin(photo, joints)
                    laid = cv2.transform(laid, np.diag(tint))
                frame = _mixed(frame, laid, share)
            yield sheets.compressed(studio.exposed(frame, stream("light", seed), rng), quality)

    return Swap(Visit(frames(), fps), shares)


class _Grip:
    """A hand that holds a sheet: it sways, trembles, and may curl the paper."""

    def __init__(self, rng, curls):
        self._rng = rng
        self._rates, self._phases = rng.uniform(0.5, 5, 7), rng.uniform(0, 2 * np.pi, 7)
        self._tilt, self._travel_px = rng.uniform(0.03, 0.5), rng.uniform(3, 25)
        self._tremor_px = rng.uniform(0.3, 4)
        self._slopes, self._heading = curl(rng) * 0.6 * curls, rng.uniform(0, np.pi)

    def at(self, seconds):
        sway = np.sin(self._rates * seconds + self._phases)
        jolt = self._rng.normal(0, self._tremor_px, 6)
        turn = sway[:3] * self._tilt * (1, 1, 0.4) + jolt[:3] / 200
        shift = sway[3:6] * self._travel_px * (1, 0.6, 2) + jolt[3:]
        return Hold(turn, shift, sway[6] * self._slopes, self._heading)


def _turns(photos, change_s, fps, rng):
    """For each frame: the photo shown, the next one, and how far the change between them is."""
    there_and_back = [*range(photos), *range(photos - 2, 0, -1)]
    in_order, longest_s, old = rng.random() < 0.65, rng.uniform(0.1, 1), photos - 1
    for turn in count(photos):
        other = (old + rng.integers(1, photos)) % photos
        new = there_and_back[turn % len(there_and_back)] if in_order else other
        yield from [(old, new, 0)] * max(1, round(rng.uniform(0, longest_s) * fps))
        steps = int(np.ceil(change_s * fps))
        yield from ((old, new, (step + rng.uniform(0.3, 0.7)) / steps) for step in range(steps))
        old = new


def _ramp(rng):
    """When the edge of a sliding photo passes each pixel, from 0 to 1."""
    x, y = np.meshgrid(*(np.arange(side) - side / 2 for side in SIZE_PX))
    heading = rng.uniform(0, 2 * np.pi)
    return np.clip(0.5 + (x * np.cos(heading) + y * np.sin(heading)) / 360, 0, 1)


def _mixed(old, new, share, ramp=None):
    if ramp is None:
        return cv2.addWeighted(old, 1 - share, new, share, 0)
    return cv2.copyTo(new, (ramp < share).astype(np.uint8), old.copy())


def _laid_on(photo, joints, target):
    """Mirrored if need be."""
    source = np.column_stack([joints[PALM_JOINTS], np.ones(len(PALM_JOINTS))])
    move = np.linalg.lstsq(source, target[PALM_JOINTS], rcond=None)[0].T
    return cv2.warpAffine(photo, move, SIZE_PX, borderMode=cv2.BORDER_REPLICATE)


def _skin(frame, joints):
    middle = ((joints[0] + joints[PALM_JOINTS].mean(axis=0)) / 2).tolist()
    return cv2.getRectSubPix(frame, (31, 31), middle).mean(axis=(0, 1))
