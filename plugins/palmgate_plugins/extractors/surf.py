"""The extractor `surf`: Speeded-Up Robust Features. It is patented; see docs/papers.md."""

from dataclasses import dataclass

import numpy as np

from palmgate.contracts import KEYPOINTS
from palmgate.plugin import Kind, Plugin, hookimpl
from palmgate.values import Arrays, Crop, Trait, resized
from palmgate_plugins.extractors.keypoints import KeypointOptions, Skin, keypoints
from palmgate_plugins.extractors.surf_descriptors import descriptors, orientations
from palmgate_plugins.extractors.surf_points import interest_points

ZOOM = 2
"""The finest creases are narrower than SURF's smallest filter."""
OCTAVES = 2
WEAKEST_RESPONSE = 1e-5


class SurfOptions(KeypointOptions):
    upright: bool = True
    """Describe each point unturned (U-SURF), trusting the crop's own angle."""


@dataclass(frozen=True)
class Surf:
    options: SurfOptions
    trait: Trait
    kind = KEYPOINTS

    def extract(self, crop: Crop) -> Arrays:
        skin = Skin(crop, self.trait, self.options)
        rows, columns = skin.image.shape
        image = resized(skin.image, ZOOM * columns, ZOOM * rows)
        found = interest_points(image, OCTAVES, WEAKEST_RESPONSE)
        places = (found[:, :2] + 0.5) / ZOOM - 0.5
        chosen = skin.choose(places)
        points = found[chosen]
        angles = np.zeros(len(points)) if self.options.upright else orientations(image, points)
        return keypoints(places[chosen], descriptors(image, points, angles))


@hookimpl
def palmgate_plugin() -> Plugin:
    summary = "SURF keypoints, for the knuckle paper (patented: see docs/papers.md)"
    return Plugin(Kind.EXTRACTOR, "surf", summary, Surf, SurfOptions)
