"""The `finger-motion` check: one tracked hand must spread its fingers and bring them together."""

import numpy as np

from palmgate.contracts import Finding
from palmgate.plugin import Kind, Options, Plugin, hookimpl
from palmgate.values import Floats, Hint, Image, Sighting
from palmgate_plugins.liveness.gaps import measure
from palmgate_plugins.liveness.likeness import likeness, pattern
from palmgate_plugins.liveness.strokes import Strokes

LONGEST_LAPSE_S = 0.6
LEAST_LIKENESS = 0.64
OPEN_GAP = 1.6


class FingerMotionCheck:
    """Watches one attempt. Whatever breaks the track makes it start again."""

    def __init__(self) -> None:
        self._strokes = Strokes()
        self._skin: dict[str, Floats] = {}
        self._seen_at = -np.inf
        self._prompt = Finding.OPEN_FINGERS

    def observe(self, frame: Image, sighting: Sighting | Hint, seconds: float) -> Finding:
        """NO_OBJECTION holds for this frame only: it shows the very hand that moved."""
        if isinstance(sighting, Hint) or sighting.landmarks is None:
            return self._prompt
        skin = {crop.part: pattern(crop) for crop in sighting.crops}
        if not sighting.tracked or not 0 <= seconds - self._seen_at <= LONGEST_LAPSE_S:
            self._strokes, self._skin = Strokes(), skin
        alike = [likeness(self._skin[part], skin[part]) for part in skin.keys() & self._skin]
        if not alike or np.mean(alike) < LEAST_LIKENESS:
            return self._prompt
        self._seen_at = seconds
        strokes = self._strokes
        if gaps := measure(frame, sighting.landmarks):
            strokes.add(gaps, seconds)
            wide = gaps.modelled.mean() > OPEN_GAP
            close = strokes.opened or (wide and not strokes.closed)
            self._prompt = Finding.CLOSE_FINGERS if close else Finding.OPEN_FINGERS
        return Finding.NO_OBJECTION if strokes.opened and strokes.closed else self._prompt


class FingerMotion:
    """Starts a check for each attempt."""

    def begin(self) -> FingerMotionCheck:
        """Start watching a new attempt."""
        return FingerMotionCheck()


def _create(options: Options) -> FingerMotion:
    return FingerMotion()


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the check."""
    summary = "The person spreads their fingers and brings them together"
    return Plugin(Kind.LIVENESS, "finger-motion", summary, _create)
