"""What to ask of the person. Each end of a movement asks for the other, so they go on trying."""

from palmgate.contracts import Finding
from palmgate_plugins.liveness.fist import CLOSED
from palmgate_plugins.liveness.gaps import Gaps
from palmgate_plugins.liveness.snapshot import Snapshot
from palmgate_plugins.liveness.strokes import Stroke

SPREAD_WIDTHS = 1.6
"""Someone whose fingers start further apart than this is first asked to close them."""
PATIENCE_S = 1.5
"""After this the opposite is asked for: the fingers may be there already, or have gone too fast."""

PROMPTS = {Stroke.OPENING: Finding.OPEN_FINGERS, Stroke.CLOSING: Finding.CLOSE_FINGERS}


class Prompts:
    """Leads a palm into a fist and out again, and the back of a hand into spreading."""

    def __init__(self) -> None:
        self.asked = Finding.OPEN_HAND
        self._wanted = Stroke.OPENING
        self._wanted_at: float | None = None

    def lead_fist(self, frame: Snapshot) -> None:
        """Halfway, the request stands."""
        if frame.is_open:
            self.asked = Finding.CLOSE_HAND
        elif frame.openness < CLOSED:
            self.asked = Finding.OPEN_HAND

    def lead_spreading(self, frame: Snapshot, gaps: Gaps | None, ended: set[Stroke]) -> None:
        """Fingers can only be seen to spread once they are straight."""
        if gaps is None:
            self.asked = Finding.OPEN_HAND
            return
        if self._wanted_at is None:
            spread = gaps.modelled.mean() > SPREAD_WIDTHS
            self._want(Stroke.CLOSING if spread else Stroke.OPENING, frame.seconds)
        elif self._wanted in ended or frame.seconds - self._wanted_at > PATIENCE_S:
            self._want(Stroke(-self._wanted), frame.seconds)
        self.asked = PROMPTS[self._wanted]

    def _want(self, stroke: Stroke, seconds: float) -> None:
        self._wanted, self._wanted_at = stroke, seconds
