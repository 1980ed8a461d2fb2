"""Plays a visit to the liveness check alone, with nothing matched."""

from dataclasses import dataclass, field

from palmgate.posture import is_open
from palmgate.values import Sighting
from palmgate_plugins.liveness.finger_motion import FingerMotion
from support.clips import followed


@dataclass(frozen=True)
class Watched:
    vouched: set = field(default_factory=set)
    """The times of the frames that were ever vouched for."""
    opened: set = field(default_factory=set)
    """Those of the frames with an open hand."""
    findings: list = field(default_factory=list)


def watch(visit):
    check, watched = FingerMotion().begin(), Watched()
    for frame, seen, seconds in followed(visit):
        watched.findings.append(check.observe(frame, seen, seconds))
        watched.vouched.update(check.vouched)
        if isinstance(seen, Sighting) and seen.landmarks is not None and is_open(seen.landmarks):
            watched.opened.add(seconds)
    return watched
