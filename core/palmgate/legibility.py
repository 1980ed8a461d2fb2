"""Whether a picture's creases stand out from its noise, and what would help if they don't.

Noise passes for focus, and a camera's noise reduction leaves a palm smooth. So this asks how deep
the detail is, in grey levels, and whether it runs in lines, as creases do and noise doesn't.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from palmgate.alignment import POOR_COHERENCE, coherence, lines
from palmgate.quality import CLIPPED_LEVEL
from palmgate.values import CORE_SIZE_PX, Crop, Hint, Trait, log_light

DEPTH_SIGMAS_PX = (1.0, 2.0)
"""The band of the main creases, in a core of half the canonical size."""
FAINT_LEVELS, VERY_FAINT_LEVELS = 0.6, 0.42
"""The median depth in that band. Photos in good light have 0.6 to 4, and webcams 0.2 to 0.6."""
FLAT_SHARE, SHALLOW_SHARE, DEEP_SHARE = 0.0013, 0.0022, 0.0038
"""The same depth as a share of the brightness. The smoothest palms that matched had 0.0017."""
LINES_SIDE_CELLS = 72
SHEER_NOISE, NOISY = 0.19, 0.23
"""Coherences. Deep creases can still be matched under noise that hides shallow ones."""
DARK_MEAN, BRIGHT_MEAN = 100, 200
BURNT_SHARE = 0.25
"""With more burnt out, the measures tell of the blank and not of the skin that is left."""
SMALL_SHARE, TINY_SHARE = 0.9, 0.5
"""Of the canonical core's width, as the frame shows it."""


@dataclass(frozen=True)
class Legibility:
    faint: bool = False
    """Whether more pictures of the same skin would make it clearer."""
    doubt: Hint | None = None
    """Why it may fail to match its owner."""
    hopeless: bool = False
    """Whether it most likely would."""


def legibility(crop: Crop, trait: Trait, free_hand: bool) -> Legibility:
    """Only a `free_hand`, unlike one on a scanner, can be asked to come closer."""
    width, height = CORE_SIZE_PX[trait]
    core = crop.core(width // 2, height // 2)
    if np.mean(core >= CLIPPED_LEVEL) > BURNT_SHARE:
        return Legibility(doubt=Hint.TOO_BRIGHT)
    share = 1.0
    if free_hand and trait is Trait.PALM and len(crop.corners):
        share = float(np.linalg.norm(crop.corners[1] - crop.corners[0])) / width
    fine, coarse = (cv2.GaussianBlur(core.astype(np.float32), (0, 0), s) for s in DEPTH_SIGMAS_PX)
    depth = float(np.median(abs(fine - coarse)[::2, ::2]))
    mean = cv2.mean(core)[0]
    weak = depth < VERY_FAINT_LEVELS or depth < SHALLOW_SHARE * mean
    lined = coherence(lines(log_light(crop.middle(1)), LINES_SIDE_CELLS))
    deep = not weak and depth >= DEEP_SHARE * mean
    hopeless = depth < FLAT_SHARE * mean or lined < (SHEER_NOISE if deep else NOISY)
    weak |= hopeless
    causes = {
        Hint.TOO_DARK: weak and mean < DARK_MEAN,
        Hint.TOO_BRIGHT: weak and mean > BRIGHT_MEAN,
        Hint.TOO_FAR: share < (SMALL_SHARE if weak else TINY_SHARE),
        Hint.BLURRED: depth < SHALLOW_SHARE * mean or lined < (NOISY if deep else POOR_COHERENCE),
    }
    doubt = next((hint for hint, holds in causes.items() if holds), None)
    return Legibility(weak or depth < FAINT_LEVELS, doubt, hopeless)
