"""Cuts a painted hand into a palm and five digits, and lays them on a frame in a pose."""

from dataclasses import dataclass

import cv2
import numpy as np

from palmgate.drawn import skin
from palmgate.drawn.anatomy import Anatomy, Digit, heading
from palmgate.drawn.pose import Pose
from palmgate.values import Floats, Image

THUMB_BEND_MM = (-14.0, 20.0)
FINGER_BEND_MM = (-8.0, 13.0)
"""The stretch of a digit's axis over which the skin goes from staying put to turning with it."""
OVERLAP_MM = 2.0
THUMB_WEB_MM = 10.0
"""So much more of the web stays with the palm, where the closing thumb slides over it."""
FULL_FLEXION_RADIANS = (0.25, 0.6, 0.85)
"""How far each of a digit's three bones tips towards the camera."""
MESH_STEP_PX = 4


@dataclass(frozen=True, eq=False)
class Piece:
    """A part of the painting."""

    pixels: Image
    to_pixels: Floats
    """The 2x3 map from millimetres to these pixels."""


class Puppet:
    """One side of one hand, ready to be posed."""

    def __init__(self, anatomy: Anatomy, painting: Image, px_per_mm: float) -> None:
        self._digits = anatomy.digits
        self._bends = (THUMB_BEND_MM, *[FINGER_BEND_MM] * 4)
        self._palm, *self._pieces = (
            _cut(painting, share, px_per_mm) for share in self._shares(anatomy)
        )

    def draw(self, frame: Image, pose: Pose, to_frame: Floats) -> None:
        """Lay the hand on the frame, given the 2x3 map from millimetres to its pixels."""
        from_frame = np.vstack([cv2.invertAffineTransform(to_frame), [0, 0, 1]])
        # Repeating the painting's last row carries the arm on out of the frame.
        palm = cv2.warpAffine(
            self._palm.pixels,
            self._palm.to_pixels @ from_frame,
            frame.shape[1::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        _lay(palm, frame)
        for number in (0, 4, 3, 1, 2):
            self.draw_digit(number, frame, pose, to_frame)

    def draw_digit(self, number: int, frame: Image, pose: Pose, to_frame: Floats) -> None:
        """Lay one digit on the frame. 0 is the thumb."""
        digit, piece, bend = self._digits[number], self._pieces[number], self._bends[number]
        turn = digit.swing * (1 - pose.spread)
        axis, side = heading(digit.angle + turn), heading(digit.angle + turn + np.pi / 2)
        wide = digit.radius * (1.8 if number else 4)
        ends = [(bend[0] - 8, wide), (bend[1], wide), (digit.length + 3, digit.radius + 2)]
        corners = [digit.root + a * axis + s * b * side for a, b in ends for s in (-1, 1)]
        box = cv2.transform(np.array([corners]), to_frame)[0]
        left, top = np.maximum(box.min(axis=0), 0).astype(int)
        right, bottom = np.minimum(box.max(axis=0), frame.shape[1::-1]).astype(int)
        if right <= left or bottom <= top:
            return
        columns, rows = (
            np.arange(start, stop + MESH_STEP_PX, MESH_STEP_PX) + (MESH_STEP_PX - 1) / 2
            for start, stop in ((left, right), (top, bottom))
        )
        mesh = np.dstack(np.meshgrid(columns, rows))
        seen = cv2.transform(mesh, cv2.invertAffineTransform(to_frame))
        along = _unbent(digit, (seen - digit.root) @ axis, pose.flexion)
        turned = digit.at(along, (seen - digit.root) @ side)
        share = np.clip((along - bend[0]) / (bend[1] - bend[0]), 0, 1)[..., None]
        source = cv2.transform(seen + share**2 * (3 - 2 * share) * (turned - seen), piece.to_pixels)
        fine = cv2.resize(source.astype(np.float32), None, fx=MESH_STEP_PX, fy=MESH_STEP_PX)
        layer = cv2.remap(
            piece.pixels, fine[: bottom - top, : right - left], None, cv2.INTER_LINEAR
        )
        _lay(layer, frame[top:bottom, left:right])

    def _shares(self, anatomy: Anatomy) -> list[Floats]:
        """How much of each place belongs to the palm and to each digit. They overlap a little."""
        x, y = skin.grid_mm(skin.RELIEF_PX_PER_MM)
        alongs, distances = [], []
        for digit in anatomy.digits:
            u, v = x - float(digit.root[0]), y - float(digit.root[1])
            sin, cos = float(np.sin(digit.angle)), float(np.cos(digit.angle))
            along = u * sin - v * cos
            beyond = along - np.clip(along, -30, digit.length)
            alongs.append(along)
            distances.append(np.hypot(u * cos + v * sin, beyond) - digit.radius)
        distances[0] += THUMB_WEB_MM
        nearest = np.min(distances, axis=0)
        palm, digits = np.ones_like(nearest), []
        for along, distance, (start, _) in zip(alongs, distances, self._bends, strict=True):
            own = np.clip(2 - (distance - nearest) / OVERLAP_MM, 0, 1)
            digits.append(own * np.clip((along - start) / OVERLAP_MM + 1, 0, 1))
            palm[(distance == nearest) & (along > start + OVERLAP_MM)] = 0
        return [palm, *digits]


def _unbent(digit: Digit, seen: Floats, flexion: float) -> Floats:
    """Where on the straight digit each place on the foreshortened one lies."""
    bones = np.diff(digit.joints) * np.cos(flexion * np.array(FULL_FLEXION_RADIANS))
    joints = np.concatenate([[0], np.cumsum(bones)])
    straight: Floats = seen + np.interp(seen, joints, digit.joints - joints)
    return straight


def _cut(painting: Image, share: Floats, px_per_mm: float) -> Piece:
    share = cv2.resize(cv2.convertScaleAbs(share, alpha=255), painting.shape[1::-1])
    left, top, width, height = cv2.boundingRect(cv2.min(share, cv2.extractChannel(painting, 3)))
    window = np.s_[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
    pixels = cv2.multiply(painting[window], cv2.merge([share[window]] * 4), scale=1 / 255)
    to_pixels = skin.to_pixels(px_per_mm)
    to_pixels[:, 2] -= (window[1].start, window[0].start)
    return Piece(pixels, to_pixels)


def _lay(layer: Image, frame: Image) -> None:
    clear = cv2.cvtColor(255 - cv2.extractChannel(layer, 3), cv2.COLOR_GRAY2BGR)
    behind = cv2.multiply(frame, clear, scale=1 / 255)
    frame[:] = cv2.add(behind, cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR))
