"""Plays a visit through the door's own attempt."""

from dataclasses import dataclass

from palmgate.attempt import Attempt, identifier, verifier
from palmgate.plugin import Kind
from palmgate.values import Frame, Sighting


@dataclass(frozen=True)
class Result:
    opened: bool
    seconds: float
    """From the first frame that matched to the last one played."""
    tracked: float
    """The share of the frames in which the hand was followed."""


def attempt(gate, visit, name=None, checked=True):
    """With a name it is the two-factor door, and without one entry by hand alone."""
    gate.recogniser.gallery.whole()
    match = verifier(gate.recogniser, name) if name else identifier(gate.recogniser)
    liveness = gate.config.choice(Kind.LIVENESS).create() if checked else None
    trial = Attempt(gate.pipeline, match, liveness)
    since_match, tracked = [], []
    for image, seconds in visit:
        reading = trial.observe(Frame(image, seconds))
        tracked.append(isinstance(reading.seen, Sighting) and reading.seen.tracked)
        if reading.matched:
            since_match.append(seconds)
        if reading.final:
            break
    taken = since_match[-1] - since_match[0] if since_match else 0
    return Result(reading.decision.accepted, taken, sum(tracked) / len(tracked))
