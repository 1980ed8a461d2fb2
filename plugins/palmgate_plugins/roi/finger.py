"""One finger in close-up: its axis from the outline, and its middle joint from the creases.

Lengths are in widths of the finger.
"""

from typing import NamedTuple

import cv2
import numpy as np

from palmgate.values import Floats, Image, grey
from palmgate_plugins.roi.box import Box
from palmgate_plugins.roi.knuckle_frame import knuckle_core
from palmgate_plugins.roi.scene import Scene
from palmgate_plugins.roi.silhouette import silhouettes

WORKING_PX = 256
LEAST_WIDTH_PX = 10
FINGER_PX = 48
"""The width at which the finger is laid out straight."""
CREASE_SIGMA_PX = 0.8
LEAST_LENGTH = 1.5
"""How much of both edges must be in view."""
MOST_WAVINESS = 0.1
MOST_TAPER = 0.25
"""The edges' distance from straight lines, and the change of width along one width."""
TIP_LENGTH = 1.7
"""The nail and the last joint, whose lines must not be taken for the knuckle's."""
CREASES_SPREAD = 0.3
LEAST_CREASING = 1.1
"""How much more the skin must vary along the finger than across it."""


class Strip(NamedTuple):
    """A finger laid along the x axis, with one entry for each column."""

    view: Box
    middles: Floats
    widths: Floats
    whole: Floats
    """Where both edges are in the frame."""

    @property
    def places(self) -> Floats:
        """The columns' positions. They, the middles and the widths are in widths of the view."""
        return (np.arange(len(self.widths)) + 0.5) / len(self.widths) - 0.5


def close_up(scene: Scene) -> Box | None:
    """The core on the middle joint, if the scene is one finger against a plain background."""
    image, factor = scene.at_least(WORKING_PX)
    for mask in silhouettes(image):
        if (strip := _strip(mask)) and (joint := _joint(scene, strip, factor)):
            return knuckle_core(joint.centre, joint.across)
    return None


def _strip(mask: Image) -> Strip | None:
    """The largest shape in the mask with its tip to the right, if it is shaped like a finger."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    contour = max(contours, key=cv2.contourArea, default=None)
    if contour is None or cv2.contourArea(contour) < 0.7 * cv2.countNonZero(mask):
        return None
    solid = np.zeros_like(mask)
    cv2.drawContours(solid, [contour], 0, 1, cv2.FILLED)
    moments = cv2.moments(solid, binaryImage=True)
    angle = np.angle(complex(moments["mu20"] - moments["mu02"], 2 * moments["mu11"])) / 2
    width = 2 * float(cv2.distanceTransform(solid, cv2.DIST_L2, 3).max())
    length = 1.2 * float(np.hypot(*mask.shape))
    if not LEAST_WIDTH_PX <= width < length / LEAST_LENGTH:
        return None
    centre = complex(moments["m10"], moments["m01"]) / moments["m00"]
    view = Box(centre, length * np.exp(1j * angle), aspect=2.5 * width / length)
    columns = round(FINGER_PX * length / width)
    strip = _measured(solid, view, columns)
    shaft = strip.whole & (strip.widths > 0.7 * width / length)
    if shaft.sum() < LEAST_LENGTH * FINGER_PX:
        return None
    places = strip.places[shaft]
    lines = np.polyfit(places, np.column_stack([strip.middles, strip.widths])[shaft], 1)
    (slope, taper), (middle, _) = lines
    waviness = np.std(strip.widths[shaft] - taper * places) * length / width
    if waviness > MOST_WAVINESS or abs(taper) > MOST_TAPER:
        return None
    first, last = _free_ends(strip)
    tip_right = last if first != last else taper < 0
    turn = np.exp(1j * np.arctan(slope)) * (1 if tip_right else -1)
    return _measured(solid, view.part(1j * middle, turn), columns)


def _measured(solid: Image, view: Box, columns: int) -> Strip:
    skin = view.sample(solid * np.float32(1), columns)
    unseen = ~view.covered(solid.shape, columns)
    rows = (np.arange(len(skin)) - (len(skin) - 1) / 2) / columns
    widths = skin.sum(axis=0)
    cut_off = (skin * cv2.dilate(unseen.astype(np.uint8), np.ones((5, 5), np.uint8))).any(axis=0)
    middles = rows @ skin / np.maximum(widths, 1e-6)
    return Strip(view, middles, widths / columns, (widths > 0) & ~cut_off)


def _free_ends(strip: Strip) -> tuple[bool, bool]:
    """Whether each end stops inside the frame, as only a fingertip does."""
    columns = np.flatnonzero(strip.widths)
    return bool(strip.whole[columns[0]]), bool(strip.whole[columns[-1]])


def _joint(scene: Scene, strip: Strip, factor: int) -> Box | None:
    """The square on the finger where the creases that cross it are densest."""
    columns = len(strip.widths)
    light = grey(scene.sample(strip.view.scaled(factor), columns, cv2.BORDER_REPLICATE))
    light = cv2.GaussianBlur(np.log(light + np.float32(8)), (0, 0), CREASE_SIGMA_PX)
    rows = (np.arange(len(light)) - (len(light) - 1) / 2) / columns
    band = (abs(rows[:, None] - strip.middles) < 0.3 * strip.widths) & strip.whole
    along, across = (abs(cv2.Sobel(light, cv2.CV_32F, *order)) for order in ((2, 0), (0, 2)))
    # The root keeps a ring or a nail's edge from outweighing many soft creases.
    creasing = np.sqrt(along) * band
    allowed = strip.whole & (strip.widths > 0.7 * FINGER_PX / columns)
    if _free_ends(strip)[1]:
        allowed[max(0, np.flatnonzero(strip.widths)[-1] - round(TIP_LENGTH * FINGER_PX)) :] = False
    if not allowed.any():
        return None
    profile = creasing.sum(axis=0, keepdims=True) * allowed
    density = cv2.GaussianBlur(profile, (0, 0), CREASES_SPREAD * FINGER_PX)[0]
    at = int(np.where(allowed, density, -np.inf).argmax())
    near = strip.whole & (abs(np.arange(columns) - at) < 0.8 * FINGER_PX)
    if (along * band)[:, near].sum() <= LEAST_CREASING * (across * band)[:, near].sum():
        return None
    slope, middle = np.polyfit(strip.places[near] - strip.places[at], strip.middles[near], 1)
    along_finger = np.median(strip.widths[near]) * np.exp(1j * np.arctan(slope))
    return strip.view.part(complex(strip.places[at], middle), along_finger).scaled(factor)
