"""Plays a visit through the door's own confirmation of a hand."""

from dataclasses import dataclass

from palmgate.plugin import Kind
from palmgate.values import Sighting
from palmgate_device.door.confirmation import Confirmation, Verdict, identifier, verifier


@dataclass(frozen=True)
class Attempt:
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
    confirmation = Confirmation(gate.pipeline, match, liveness)
    since_match, tracked = [], []
    for frame, seconds in visit:
        reading = confirmation.observe(frame, seconds)
        tracked.append(isinstance(reading.seen, Sighting) and reading.seen.tracked)
        if reading.person:
            since_match.append(seconds)
        if reading.verdict is not Verdict.PENDING:
            break
    taken = since_match[-1] - since_match[0] if since_match else 0
    return Attempt(reading.verdict is Verdict.CONFIRMED, taken, sum(tracked) / len(tracked))
