"""Making a dim, faint or grey picture more like the photographs that the models learnt from."""

import numpy as np

from palmgate.values import Floats, Image
from palmgate_plugins.roi.scene import is_colourless

WHITE = 0.9
"""The level to which the brightest part of a dim picture is raised, up to MOST_GAIN times."""
MOST_GAIN = 12.0
HEADROOM, LEAST_SPAN = 1.6, 12
"""Black is put this many times the span of the picture's levels below the brightest."""
OUTLIERS = 8
"""How many of the sampled levels are ignored at each end."""
SKIN_GAMMAS = np.array([1.0, 1.4, 1.7])
"""For red, green and blue. They give middle greys the hue of skin, and leave white alone."""
SHADOW, LIT = 0.25, 0.7
"""A subject that would stay under the first level is raised to the second; the rest burns out."""


def tones(rgb: Image, warm: bool, subject: int | None = None) -> Floats:
    """A look-up table from the picture's levels to a model's input.

    `warm` colours a grey picture, in which the detector would miss one hand in eight.
    `subject` is the level of the skin, if known. Against the light it is far from the brightest.
    """
    sample = rgb[::8, ::8]
    levels = np.sort(sample[sample > 0].astype(np.float32))  # Black is padding around the frame.
    darkest, brightest = levels[[OUTLIERS, -OUTLIERS]] if levels.size > 2 * OUTLIERS else (0, 255)
    black = max(0, brightest - HEADROOM * max(brightest - darkest, LEAST_SPAN))
    gain = min(max(WHITE * 255 / (brightest - black), 1), MOST_GAIN)
    ramp = np.maximum(0, np.arange(256) - black) * gain / 255
    if subject is not None and ramp[subject] < SHADOW:
        ramp = np.minimum(ramp * LIT / max(ramp[subject], LIT / MOST_GAIN), 1)
    if warm and is_colourless(sample):
        ramp = ramp[None, :, None] ** SKIN_GAMMAS
    return np.asarray(ramp, np.float32)
