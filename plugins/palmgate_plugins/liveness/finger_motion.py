"""The `finger-motion` check: one tracked hand must spread its fingers and bring them together."""

from math import inf

import numpy as np

from palmgate.contracts import Finding
from palmgate.plugin import Kind, Options, Plugin, hookimpl
from palmgate.values import Floats, Hint, Image, Sighting
from palmgate_plugins.liveness.gaps import Gaps, measure
from palmgate_plugins.liveness.likeness import likeness, pattern
from palmgate_plugins.liveness.strokes import Stroke, Strokes

LONGEST_LAPSE_S = 0.6
"""How long the skin may be blurred, hidden or changed before the movement so far is forgotten."""
LEAST_LIKENESS = 0.64
SPREAD_WIDTHS = 1.6
"""Someone whose fingers start further apart than this is first asked to close them."""
PATIENCE_S = 1.5
"""After this the opposite is asked for: the fingers may be there already, or have gone too fast."""

PROMPTS = {Stroke.OPENING: Finding.OPEN_FINGERS, Stroke.CLOSING: Finding.CLOSE_FINGERS}


class FingerMotionCheck:
    """Watches one attempt. Whatever breaks the track makes it start again."""

    def __init__(self) -> None:
        self._strokes = Strokes()
        self._skin: dict[str, Floats] = {}
        """Each crop as it was when the track began."""
        self._seen_at = -inf
        self._wanted = Stroke.OPENING
        self._asked_at: float | None = None

    def observe(self, frame: Image, sighting: Sighting | Hint, seconds: float) -> Finding:
        """NO_OBJECTION holds for this frame alone: it shows the very skin that moved."""
        if isinstance(sighting, Hint):
            return PROMPTS[self._wanted]
        if not sighting.tracked or not 0 <= seconds - self._seen_at <= LONGEST_LAPSE_S:
            self._strokes, self._skin = Strokes(), {}
        if sighting.landmarks is None or not self._is_same_skin(sighting):
            return PROMPTS[self._wanted]
        self._seen_at = seconds
        if gaps := measure(frame, sighting.landmarks):
            self._coach(gaps, self._strokes.add(gaps, seconds), seconds)
        return Finding.NO_OBJECTION if self._strokes.made == set(Stroke) else PROMPTS[self._wanted]

    def _is_same_skin(self, sighting: Sighting) -> bool:
        """Always against the first frame: a slow change would creep past its neighbours."""
        skin = {crop.part: pattern(crop) for crop in sighting.crops}
        self._skin = self._skin or skin
        alike = [likeness(self._skin[part], skin[part]) for part in skin if part in self._skin]
        return bool(alike and np.mean(alike) >= LEAST_LIKENESS)

    def _coach(self, gaps: Gaps, ended: set[Stroke], seconds: float) -> None:
        if self._asked_at is None:
            spread = gaps.modelled.mean() > SPREAD_WIDTHS
            self._wanted, self._asked_at = Stroke.CLOSING if spread else Stroke.OPENING, seconds
        elif self._wanted in ended or seconds - self._asked_at > PATIENCE_S:
            self._wanted, self._asked_at = Stroke(-self._wanted), seconds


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
