"""Ways to spoil a visit, to see how the error rates fare with a poor camera or a dirty hand."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum

import cv2
import numpy as np

from palmgate.contracts import RoiFinder
from palmgate.values import Floats, Frame, Image, Sighting, resized

BLUR_SIGMA_PX = 2.5
DARK_GAIN = 0.25
BRIGHT_GAIN = 1.8
NOISE_SIGMA_LEVELS = 10.0
JPEG_QUALITY = 10
WEBCAM_SCALE, WEBCAM_GAIN, WEBCAM_BLUR_PX, WEBCAM_NOISE_LEVELS = 0.55, 0.6, 1.0, 4.0
WEBCAM_DENOISING = (7, 12, 3)
"""A bilateral filter's diameter, and its sigmas in levels and in pixels."""
WEBCAM_JPEG_QUALITY = 60
GRIME_SIGMA_PX, GRIME_DEPTH = 5.0, 0.2
THICKEST_GRIME_SIGMAS = 2.0
"""Grime lies where a smooth random field is above its mean, and is deepest from this far above."""


class Condition(StrEnum):
    """What is done to every frame."""

    CLEAN = "clean"
    BLURRED = "blurred"
    DARKENED = "darkened"
    OVEREXPOSED = "overexposed"
    NOISY = "noisy"
    COMPRESSED = "compressed"
    HALVED = "halved"
    WEBCAM = "webcam"
    DIRTY = "dirty"

    def spoil(self, frames: Iterable[Frame], enrolled: bool, finder: RoiFinder) -> Iterator[Frame]:
        """A camera spoils enrolment and probes alike, but people enrol with clean hands."""
        if self is Condition.DIRTY:
            return iter(frames) if enrolled else _grimy(frames, finder)
        return (replace(frame, image=self._filmed(frame.image)) for frame in frames)

    def _filmed(self, image: Image) -> Image:
        rows, columns = image.shape[:2]
        match self:
            case Condition.BLURRED:
                return cv2.GaussianBlur(image, (0, 0), BLUR_SIGMA_PX)
            case Condition.DARKENED:
                return cv2.convertScaleAbs(image, alpha=DARK_GAIN)
            case Condition.OVEREXPOSED:
                return cv2.convertScaleAbs(image, alpha=BRIGHT_GAIN)
            case Condition.NOISY:
                return _noisy(image, NOISE_SIGMA_LEVELS)
            case Condition.COMPRESSED:
                return _compressed(image, JPEG_QUALITY)
            case Condition.HALVED:
                return resized(image, (columns + 1) // 2, (rows + 1) // 2)
            case Condition.WEBCAM:
                small = resized(image, *(round(WEBCAM_SCALE * side) for side in (columns, rows)))
                soft = cv2.GaussianBlur(small * np.float32(WEBCAM_GAIN), (0, 0), WEBCAM_BLUR_PX)
                smooth = cv2.bilateralFilter(_noisy(soft, WEBCAM_NOISE_LEVELS), *WEBCAM_DENOISING)
                return _compressed(smooth, WEBCAM_JPEG_QUALITY)
            case _:
                return image


def _chance(image: Image, shape: tuple[int, ...]) -> Floats:
    """Normal noise that is always the same for one image."""
    return np.random.default_rng(zlib.crc32(image.tobytes())).standard_normal(shape, np.float32)


def _noisy(image: Image, sigma: float) -> Image:
    noisy: Image = np.rint(image + sigma * _chance(image, image.shape)).clip(0, 255)
    return noisy.astype(np.uint8)


def _compressed(image: Image, quality: int) -> Image:
    jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED))


def _grimy(frames: Iterable[Frame], finder: RoiFinder) -> Iterator[Frame]:
    """The blotches move with the hand, so that stacking can't average them away."""
    grime, first = None, None
    move: Floats = np.eye(2, 3)
    for frame in frames:
        image = frame.image
        if grime is None:
            field = cv2.GaussianBlur(_chance(image, image.shape[:2]), (0, 0), GRIME_SIGMA_PX)
            grime = GRIME_DEPTH * np.clip(field / (THICKEST_GRIME_SIGMAS * field.std()), 0, 1)
        if isinstance(seen := finder.find(image, None), Sighting) and seen.corners:
            corners = np.asarray(seen.corners[0][:3], np.float32)
            first = corners if first is None else first
            move = cv2.getAffineTransform(first, corners)
        lost = cv2.warpAffine(grime, move, image.shape[1::-1], borderMode=cv2.BORDER_REFLECT)
        kept = 1 - (lost if image.ndim == 2 else lost[..., None])
        yield replace(frame, image=np.rint(image * kept).astype(np.uint8))
