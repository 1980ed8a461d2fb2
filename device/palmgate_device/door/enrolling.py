"""A guided enrolment at the terminal, as a state machine with no I/O."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from palmgate.pipeline import Probe
from palmgate.values import Hint
from palmgate_device.door.view import Progress, Prompt, Screen, Stage

SAMPLES = 5
SAMPLE_SPACING_S = 0.6
STAGE_S = 60.0
"""The time for one hand's samples, or for the card."""
TEST_S = 10.0
MOVED_SHARE = 0.02
"""Of the crop's width. A sample must be this far from every earlier one, or else look different."""
DIFFERENT_GREY = 4.0


@dataclass(frozen=True)
class Request:
    """What an administrator asks for. Making it says that the person has consented."""

    name: str
    actor: str
    hands: int = 1
    card: bool = False
    """Whether to read the person's card at the end."""


class Enrolling:
    """Samples, then a test match, for each hand in turn; then the card."""

    def __init__(self, request: Request, now: float) -> None:
        self.request = request
        first = Stage.SAMPLING if request.hands else Stage.CARD
        self.progress = Progress(request.name, first, 1, request.hands, 0, SAMPLES)
        self.probes: list[Probe] = []
        self._deadline, self._next_at = now + STAGE_S, now + SAMPLE_SPACING_S
        self._prompt = Prompt.SHOW_HAND
        self._hint: Hint | None = None

    @property
    def needs_frames(self) -> bool:
        return self.progress.stage in (Stage.SAMPLING, Stage.TESTING)

    @property
    def ready_to_store(self) -> bool:
        return self.progress.stage is Stage.SAMPLING and len(self.probes) == SAMPLES

    @property
    def screen(self) -> Screen:
        prompt = Prompt.SHOW_CARD if self.progress.stage is Stage.CARD else self._prompt
        return Screen(prompt, self._hint.advice if self._hint else prompt.words)

    def wants_probe(self, hand_in_view: bool, now: float) -> bool:
        """Each picture has time to grow, the first one too."""
        if not hand_in_view:
            self._next_at = now + SAMPLE_SPACING_S
        return now >= self._next_at and not self.ready_to_store

    def advise(self, hint: Hint | None) -> None:
        self._hint = None if hint is Hint.NO_HAND else hint

    def offer(self, probe: Probe, enrolled_already: bool, now: float) -> bool:
        """Take a picture as a sample, if it adds something, and say whether it did."""
        if enrolled_already:
            self._prompt, self._next_at = Prompt.OTHER_HAND, now + SAMPLE_SPACING_S
        elif all(_distinct(probe, earlier) for earlier in self.probes):
            self.probes.append(probe)
            self.progress = replace(self.progress, samples=len(self.probes))
            self._prompt, self._next_at = Prompt.MOVE_HAND, now + SAMPLE_SPACING_S
            return True
        return False

    def stored(self, now: float) -> None:
        self.probes = []
        self.progress = replace(self.progress, stage=Stage.TESTING)
        self._prompt = Prompt.SHOW_HAND
        self._deadline, self._next_at = now + TEST_S, now + SAMPLE_SPACING_S

    def tested(self, matched: bool, now: float) -> None:
        self._next_at = now + SAMPLE_SPACING_S
        if not matched:
            return
        self._deadline, progress = now + STAGE_S, self.progress
        if progress.hand < progress.hands:
            self._prompt = Prompt.OTHER_HAND
            self.progress = replace(
                progress, stage=Stage.SAMPLING, hand=progress.hand + 1, samples=0
            )
        else:
            self.progress = replace(progress, stage=Stage.CARD if self.request.card else Stage.DONE)

    def card_stored(self) -> None:
        self.progress = replace(self.progress, stage=Stage.DONE)

    def tick(self, now: float) -> None:
        if now >= self._deadline and not self.progress.over:
            self.fail(self._why_late())

    def fail(self, problem: str) -> None:
        self.probes = []
        self.progress = replace(self.progress, stage=Stage.FAILED, problem=problem)

    def _why_late(self) -> str:
        if self.progress.stage is Stage.CARD:
            return "no card was shown in time"
        if self.progress.stage is Stage.TESTING:
            return "the samples are stored, but the test didn't match; enrol the hand again"
        if self.ready_to_store:
            return "the terminal is still preparing the enrolled hands; try again in a few minutes"
        return f"only {len(self.probes)} of {SAMPLES} samples in time. {self.screen.text}"


def _distinct(probe: Probe, earlier: Probe) -> bool:
    if probe.sighting.corners and earlier.sighting.corners:
        here, there = probe.sighting.corners[0], earlier.sighting.corners[0]
        if np.abs(here - there).max() > MOVED_SHARE * np.linalg.norm(here[1] - here[0]):
            return True
    one, other = probe.crops[0].image, earlier.crops[0].image
    return one.shape != other.shape or bool(cv2.absdiff(one, other).mean() > DIFFERENT_GREY)
