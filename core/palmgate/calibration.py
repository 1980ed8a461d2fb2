"""From a set-up's raw scores to one scale: how rarely a stranger scores as high.

The scale is in nines, the negative logarithm of that chance: 5 nines is 1 in 100,000.
"""

from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from palmgate.errors import ConfigError, InputError
from palmgate.files import make_private_folder, write_private
from palmgate.pipeline import Pipeline
from palmgate.values import Floats

SHIPPED = Path(__file__).parent / "calibrations"

KNOT_SPACING_NINES = 0.25
COUNTED_PAIRS = 10
"""A rate counts as measured while at least this many pairs lie beyond it."""
TAIL_NINES = 1.5
"""The last counted stretch, whose slope is carried on."""
SAFETY_NINES = 0.3
"""Every chance is doubled, for people and cameras that the calibration didn't see."""
_TAIL_POINTS = np.geomspace(0.01, 1e4, 200)
"""Past the last counted score, in multiples of the counted range."""


class Curve(BaseModel):
    """How often different hands reached each score, on one data set in one condition."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    source: str
    pairs: int
    scores: tuple[float, ...] = Field(min_length=2)
    nines: tuple[float, ...] = Field(min_length=2)
    slope: float = Field(gt=0)
    """Nines for each unit of score past the last counted one: an exponential tail."""

    @classmethod
    def fit(cls, source: str, impostors: Floats) -> Self:
        """Count the rates that can be counted, and fit the tail to the last of them."""
        ordered, pairs = np.sort(impostors), len(impostors)
        levels = np.arange(0, np.log10(max(pairs, 1) / COUNTED_PAIRS), KNOT_SPACING_NINES)
        scores = np.unique(ordered[pairs - np.rint(pairs * 10**-levels).astype(int)])
        if len(scores) < 2:
            raise InputError(f"{source}: different hands all score alike, so there is no scale")
        nines = np.log10(pairs / (pairs - np.searchsorted(ordered, scores)))
        start = min(int(np.searchsorted(nines, nines[-1] - TAIL_NINES)), len(nines) - 2)
        slope = np.polyfit(scores[start:], nines[start:], 1)[0]
        # The few pairs past the counted range may show a heavier tail; the line stays under them.
        rarest = np.unique(ordered[ordered > scores[-1]])
        reached = pairs - np.searchsorted(ordered, rarest)
        allowed = np.log10(pairs / reached) + np.log10(1 + 3 / np.sqrt(reached))
        slope = np.min((allowed - nines[-1]) / (rarest - scores[-1]), initial=slope)
        return cls(
            source=source,
            pairs=pairs,
            scores=tuple(scores.tolist()),
            nines=tuple(np.round(nines, 3).tolist()),
            slope=float(slope),
        )

    def at(self, scores: Floats) -> Floats:
        beyond = np.maximum(scores - self.scores[-1], 0)
        counted: Floats = np.interp(scores, self.scores, self.nines)
        return np.asarray(counted + self.slope * beyond)


class Calibration(BaseModel):
    """A set-up's curves. The least favourable one decides, score by score."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    stamps: tuple[str, ...]
    weights: tuple[float, ...] = ()
    curves: tuple[Curve, ...] = Field(min_length=1)

    def nines(self, scores: Floats) -> Floats:
        """How rarely one comparison with a stranger reaches each score."""
        worst: Floats = np.interp(scores, *self._worst_curve)
        return worst - SAFETY_NINES

    @property
    def lowest_score(self) -> float:
        """One that every stranger reaches."""
        return min(curve.scores[0] for curve in self.curves)

    @cached_property
    def _worst_curve(self) -> tuple[Floats, Floats]:
        """All the curves as one table. Between its points it errs on the safe side."""
        knots = np.unique([score for curve in self.curves for score in curve.scores])
        scores = np.append(knots, knots[-1] + np.ptp(knots) * _TAIL_POINTS)
        return scores, np.min([curve.at(scores) for curve in self.curves], axis=0)


def _file_name(pipeline: Pipeline) -> str:
    """Where, in a folder, a set-up's calibration is kept."""
    return f"{pipeline.name.replace(' ', '.')}.{pipeline.stamp}.calibration.json"


def find_calibration(pipeline: Pipeline, data_dir: Path | None) -> Calibration | None:
    """The site's own calibration and the shipped one together, so the site's is never laxer."""
    paths = [folder / _file_name(pipeline) for folder in (data_dir, SHIPPED) if folder]
    found = [_read(path) for path in paths if path.exists()]
    if not found:
        return None
    curves = tuple(curve for calibration in found for curve in calibration.curves)
    return Calibration(stamps=found[0].stamps, weights=found[0].weights, curves=curves)


def save_calibration(calibration: Calibration, pipeline: Pipeline, folder: Path) -> Path:
    """Keep a calibration in a data directory, in place of any earlier one for the set-up."""
    make_private_folder(folder)
    path = folder / _file_name(pipeline)
    write_private(path, calibration.model_dump_json().encode() + b"\n")
    return path


def _read(path: Path) -> Calibration:
    try:
        return Calibration.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        raise ConfigError(f"{path}: unreadable; delete it and run `palmgate calibrate`") from error
