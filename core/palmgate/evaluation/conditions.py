"""Ways to spoil an image, to see whether the false-accept rate survives a poor camera."""

import zlib
from enum import StrEnum

import cv2
import numpy as np

from palmgate.values import Image, resized

BLUR_SIGMA_PX = 2.5
DARK_GAIN = 0.25
BRIGHT_GAIN = 1.8
NOISE_SIGMA_LEVELS = 10.0
JPEG_QUALITY = 10


class Condition(StrEnum):
    """What is done to every image, enrolled and probe alike."""

    CLEAN = "clean"
    BLURRED = "blurred"
    DARKENED = "darkened"
    OVEREXPOSED = "overexposed"
    NOISY = "noisy"
    COMPRESSED = "compressed"
    HALVED = "halved"

    def apply(self, image: Image) -> Image:
        match self:
            case Condition.CLEAN:
                return image
            case Condition.BLURRED:
                return cv2.GaussianBlur(image, (0, 0), BLUR_SIGMA_PX)
            case Condition.DARKENED:
                return cv2.convertScaleAbs(image, alpha=DARK_GAIN)
            case Condition.OVEREXPOSED:
                return cv2.convertScaleAbs(image, alpha=BRIGHT_GAIN)
            case Condition.NOISY:
                random = np.random.default_rng(zlib.crc32(image.tobytes()))
                noise = NOISE_SIGMA_LEVELS * random.standard_normal(image.shape, np.float32)
                noisy: Image = np.clip(np.rint(image + noise), 0, 255).astype(np.uint8)
                return noisy
            case Condition.COMPRESSED:
                jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
                return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED))
            case Condition.HALVED:
                return resized(image, (image.shape[1] + 1) // 2, (image.shape[0] + 1) // 2)
