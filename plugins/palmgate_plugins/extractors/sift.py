"""The extractor `sift`: Lowe's keypoints and descriptors, as OpenCV computes them."""

from dataclasses import dataclass

import cv2
import numpy as np

from palmgate.contracts import KEYPOINTS
from palmgate.plugin import Kind, Plugin, hookimpl
from palmgate.values import Arrays, Crop, Trait
from palmgate_plugins.extractors.keypoints import KeypointOptions, Skin, keypoints

# OpenCV's own thresholds, 0.04 and 10, are for scenes. Creases are faint, and shaped like edges.
CONTRAST_THRESHOLD = 0.01
EDGE_THRESHOLD = 20
DESCRIPTOR_LENGTH = 128


class SiftOptions(KeypointOptions):
    upright: bool | None = None
    """Describe each point unturned, trusting the crop's own angle. Unset: only for knuckles."""


@dataclass(frozen=True)
class Sift:
    options: SiftOptions
    trait: Trait
    kind = KEYPOINTS

    def extract(self, crop: Crop) -> Arrays:
        skin = Skin(crop, self.trait, self.options)
        sift = cv2.SIFT.create(contrastThreshold=CONTRAST_THRESHOLD, edgeThreshold=EDGE_THRESHOLD)
        # The full key makes the order independent of how OpenCV's threads shared the work.
        found = sorted(sift.detect(skin.image, None), key=lambda k: (-k.response, k.pt, k.angle))
        if self._upright:
            # A place with two dominant directions was found twice.
            found = list({point.pt: point for point in found}.values())
            for point in found:
                point.angle = 0
        points = np.array([point.pt for point in found]).reshape(-1, 2)
        chosen = skin.choose(points)
        if not len(chosen):
            return keypoints(np.empty((0, 2)), np.empty((0, DESCRIPTOR_LENGTH)))
        _, descriptors = sift.compute(skin.image, [found[row] for row in chosen])
        return keypoints(points[chosen], descriptors)

    @property
    def _upright(self) -> bool:
        # A knuckle's creases run side by side, so a point's dominant direction flips at random.
        chosen = self.options.upright
        return self.trait is Trait.KNUCKLE if chosen is None else chosen


@hookimpl
def palmgate_plugin() -> Plugin:
    return Plugin(Kind.EXTRACTOR, "sift", "SIFT keypoints, for the SGR paper", Sift, SiftOptions)
