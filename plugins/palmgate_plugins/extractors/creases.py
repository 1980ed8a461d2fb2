"""Crease maps: the skin's lines at four scales, with every place and direction equally loud.

All palms share a few deep lines, and all knuckles a stack of parallel folds. Dividing each
direction by its own local strength turns those down, and the faint creases that cross them up.
It also removes the lighting and the camera's contrast.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from palmgate.plugin import Kind, Plugin, hookimpl
from palmgate.values import Arrays, Crop, Floats, Trait, log_light, resized
from palmgate_plugins.extractors.enhance import Enhancement, EnhanceOptions, enhanced
from palmgate_plugins.extractors.grime import is_blotchy, washed

CREASES = "creases"
"""The kind of features: int8 maps, named and sized as in MAP_SIZES. Creases are negative.

A blotchy palm has the WASHED maps as well. `window` is how many cores wide they all are.
"""

MAP_SIZES = {
    Trait.PALM: {"outline": (20, 20), "coarse": (30, 30), "medium": (48, 48), "fine": (80, 80)},
    Trait.KNUCKLE: {"outline": (32, 16), "coarse": (48, 24), "medium": (72, 36), "fine": (128, 64)},
}
"""Width and height in cells. Each map covers the same skin."""

WASHED = {"medium": "washed_medium", "fine": "washed_fine"}
"""The names of the two finer maps as they are with the grime taken off."""

LEVELS_PER_UNIT = 32
"""The root mean square of a map of skin, which leaves four of them before clipping."""

WINDOW = {Trait.PALM: 1.14, Trait.KNUCKLE: 0.95}
"""The skin that is read, in cores. Beside a knuckle's core lie the finger's edges."""
SEAMLESS = 0.95
"""The most that is read of a whole image: ready-made crops often have a seam at the edge."""
SHADING_SIGMA_CELLS = 1.0
CONTRAST_SIGMA_CELLS = 1.5
FAINTEST_CONTRAST = 1e-3
"""Relative to the brightness. Flat and saturated areas fall below it, and stay empty."""
DIRECTIONS = 8
DIRECTION_SHARPNESS = 20
"""The power of the cosine that picks a direction. Neighbours cross at about two thirds."""
WAVELENGTH_CELLS = 3.5
BANDWIDTH = 0.45
"""The standard deviation of the filters in the natural logarithm of the frequency."""
STRENGTH_SIGMA_CELLS = 2.0
WEAKEST_DIRECTION = 0.05
"""Relative to the local contrast. A direction that is absent is not turned up to full strength."""
SUM_OF_DIRECTIONS = 3.7
"""The root mean square of the sum. Neighbours overlap, so it exceeds the root of DIRECTIONS."""
WINDOW_SIGMAS = 2.5
INVERSE_DFT = cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT


class CreasesOptions(EnhanceOptions):
    """The options of the `creases` extractor."""

    enhance: Enhancement = "none"
    """`light` or `full` enhances the crop first. The maps even out light and contrast anyway."""


class Creases:
    """Describes a crop by its crease maps."""

    kind = CREASES

    def __init__(self, options: CreasesOptions, trait: Trait) -> None:
        self._enhance, self._trait = options.enhance, trait
        self._scales = {name: _Scale(*size) for name, size in MAP_SIZES[trait].items()}

    def extract(self, crop: Crop) -> Arrays:
        """The crease maps of the crop's middle."""
        window = min(WINDOW[self._trait], SEAMLESS * (1 + 2 * crop.margin))
        light = log_light(enhanced(crop.middle(window), self._enhance))
        maps = {name: scale.crease_map(light) for name, scale in self._scales.items()}
        # A knuckle's own folds are as broad as blotches.
        if self._trait is Trait.PALM and is_blotchy(light):
            detail = washed(light)
            maps |= {WASHED[name]: self._scales[name].crease_map(detail) for name in WASHED}
        return {**maps, "window": np.array([window])}


class _Scale:
    """The filters for one size of map."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._filters = _log_gabor_spectra(width, height)

    def crease_map(self, light: Floats) -> NDArray[Any]:
        small = resized(light, *self._size)
        detail = small - cv2.GaussianBlur(small, (0, 0), SHADING_SIGMA_CELLS)
        spectrum = cv2.dft(_evened(detail, CONTRAST_SIGMA_CELLS, FAINTEST_CONTRAST))
        total = np.zeros_like(small)
        for gains in self._filters:
            lines = cv2.idft(cv2.mulSpectrums(spectrum, gains, 0), flags=INVERSE_DFT)
            total += _evened(lines, STRENGTH_SIGMA_CELLS, WEAKEST_DIRECTION)
        levels: Floats = np.rint(total * (LEVELS_PER_UNIT / SUM_OF_DIRECTIONS)).clip(-127, 127)
        return levels.astype(np.int8)


def _evened(signal: Floats, sigma: float, floor: float) -> Floats:
    """The signal over its own local root mean square."""
    side = 2 * round(WINDOW_SIGMAS * sigma) + 1
    power = cv2.GaussianBlur(signal * signal, (side, side), sigma)
    even: Floats = signal / np.sqrt(power + floor**2)
    return even


def _log_gabor_spectra(width: int, height: int) -> list[Floats]:
    """Even log-Gabor filters that keep white noise at its strength, packed for OpenCV."""
    frequency = np.fft.fftfreq(width) + 1j * np.fft.fftfreq(height)[:, None]
    detuning = np.log(np.maximum(np.abs(frequency) * WAVELENGTH_CELLS, 1e-9))
    band = np.exp(-0.5 * (detuning / BANDWIDTH) ** 2)
    angles = np.arange(DIRECTIONS)[:, None, None] * np.pi / DIRECTIONS
    gains = band * np.cos(np.angle(frequency) - angles) ** DIRECTION_SHARPNESS
    gains /= np.sqrt(np.mean(gains**2, axis=(1, 2), keepdims=True))
    return [cv2.dft(kernel) for kernel in np.fft.ifft2(gains).real.astype(np.float32)]


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the extractor."""
    summary = "Maps of the skin's creases at four scales"
    return Plugin(Kind.EXTRACTOR, "creases", summary, Creases, CreasesOptions, version=3)
