"""A picture held up to the camera: placed in 3D, bent, lit and compressed."""

from dataclasses import dataclass

import cv2
import numpy as np

from palmgate.drawn import studio

SIZE_PX = (640, 480)
FOCAL_PX = 560
MESH_STEP_PX = 4
ARC_PX = np.linspace(-520, 520, 261)
"""Places along the sheet's cross-section, from its middle."""

_X, _Y = np.meshgrid(*(np.arange(0, side, MESH_STEP_PX) - side / 2 + 2 for side in SIZE_PX))
_RAYS = np.dstack([_X, _Y, np.full_like(_X, FOCAL_PX)]).astype(np.float32)


@dataclass(frozen=True)
class Hold:
    """Where the sheet is. At rest it fills the frame, pixel for pixel."""

    turn: np.ndarray
    """A rotation vector, in radians."""
    shift: np.ndarray
    slopes: np.ndarray
    """The slope of the cross-section at each of ARC_PX, in radians. Paper bends one way only."""
    bend_heading: float = 0.0
    """The direction of the cross-section in the picture: 0 runs across upright fingers."""


def held(picture, hold):
    """What a pinhole camera sees of the sheet, in front of the wall."""
    cos, sin = np.cos(hold.bend_heading), np.sin(hold.bend_heading)
    spin = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    axes = cv2.Rodrigues(np.asarray(hold.turn, float))[0] @ spin
    eye = -(hold.shift + np.array([0, 0, FOCAL_PX])) @ axes
    rays = _RAYS @ axes.astype(np.float32)
    section = np.cumsum(np.exp(1j * hold.slopes)) * (ARC_PX[1] - ARC_PX[0])
    section -= section[len(section) // 2]
    # Seen along the bend's axis, each ray meets the cross-section at the point of equal bearing.
    depths = section.imag - eye[2]
    bearings = np.maximum.accumulate(np.arctan2(section.real - eye[0], depths))
    across = np.interp(np.arctan2(rays[..., 0], rays[..., 2]), bearings, ARC_PX)
    along = eye[1] + rays[..., 1] / rays[..., 2] * np.interp(across, ARC_PX, depths)
    source = np.dstack([across, along]) @ spin[:2, :2].T + np.array(SIZE_PX) / 2
    source = cv2.resize(source.astype(np.float32), SIZE_PX)
    frame = studio.backdrop(SIZE_PX)
    cv2.remap(picture, source, None, cv2.INTER_LINEAR, frame, cv2.BORDER_TRANSPARENT)
    return frame


def printed(picture, rng):
    """Paper loses contrast and sharpness."""
    soft = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 0.7))
    return cv2.convertScaleAbs(soft, alpha=rng.uniform(0.7, 0.9), beta=rng.uniform(8, 25))


def displayed(picture, rng):
    """A screen adds a cast, and bands where its pixels beat against the camera's."""
    x, y = np.meshgrid(*map(np.arange, SIZE_PX), sparse=True)
    bands = 1 + 0.025 * np.sin(rng.uniform(0.3, 1.2) * x + rng.uniform(-0.5, 0.5) * y)
    return cv2.convertScaleAbs(bands[..., None] * picture * rng.uniform((0.95, 0.9, 0.8), 1))


def smeared(frame, length_px, heading):
    """The frame of something that moved during the exposure."""
    kernel = np.zeros((15, 15), np.float32)
    reach = np.rint(min(length_px, 14) / 2 * np.array([np.cos(heading), np.sin(heading)]))
    cv2.line(kernel, (7 - reach).astype(int).tolist(), (7 + reach).astype(int).tolist(), 1)
    return cv2.filter2D(frame, -1, kernel / kernel.sum())


def compressed(frame, quality):
    """The frame after a trip through JPEG, as from a USB camera."""
    _, content = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, int(quality)])
    return cv2.imdecode(content, cv2.IMREAD_COLOR)
