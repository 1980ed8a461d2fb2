"""A visit: one showing of a hand. Its frames are followed, sifted and stacked into pictures."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from math import inf
from time import perf_counter
from typing import TypeAlias

from palmgate.contracts import Finding
from palmgate.pipeline import Pipeline, Probe
from palmgate.recording import Recording
from palmgate.stack import MOST_LAYERS, Stack
from palmgate.tracker import Tracker
from palmgate.values import Crop, Frame, Hint, Sighting

LAYER_SPACING_S = 0.06
"""Frames that are closer in time share most of their noise, and are not worth aligning."""
MOST_STACKS = 3
"""For each part. A hand that changes its shape or its light starts another."""
LEAST_SHARE = 0.4
"""Of the largest stack's layers. A smaller one is not enrolled."""

Tell: TypeAlias = Callable[[Hint | Finding | None], None]
"""Given the advice for each frame, if there is any, to pass on to a person at a camera."""


class Visit:
    """Takes frames as they arrive, and gives the best picture so far whenever it is asked."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.tracker = Tracker(pipeline.finder)
        self.hint: Hint | None = None
        """What is wrong with the latest frame, or else with the latest picture."""
        self.shown: Frame | None = None
        """The latest usable frame, or else the latest of all."""
        self.seconds: dict[str, float] = {}
        """What each stage has taken since the latest frame came."""
        self._usable: Sighting | None = None
        self._stacks: dict[str, list[Stack]] = {}
        self._stacked_at = -inf
        self._tracks = 0
        self._latest: dict[str, Crop] = {}
        self._jumped = False
        """Whether the skin has changed from one frame to the next, as no one hand's does."""
        self._given: set[tuple[object, ...]] = set()
        self._illegible: Hint | None = None
        self._hints: dict[Hint, int] = {}

    @property
    def has_frames(self) -> bool:
        return bool(self._stacks)

    @property
    def full(self) -> bool:
        """Whether more frames would add nothing."""
        return any(len(each) == MOST_LAYERS for part in self._stacks.values() for each in part)

    @property
    def advice(self) -> Hint:
        """What would most have helped a visit that gave no picture."""
        told = {hint: count for hint, count in self._hints.items() if hint is not Hint.NO_HAND}
        return self._illegible or max(told, key=told.__getitem__, default=Hint.NO_HAND)

    def see(self, frame: Frame) -> Sighting | Hint:
        """Take in the next frame, and say what the finder made of it."""
        started = perf_counter()
        seen = self.tracker.find(frame)
        found = perf_counter()
        self._tracks += isinstance(seen, Sighting) and not self.tracker.unbroken
        usable = seen if isinstance(seen, Hint) else self._pipeline.sift(seen, frame.image)
        if isinstance(usable, Hint):
            self._hints[usable] = self._hints.get(usable, 0) + 1
            self.hint, self.shown = usable, self.shown if self._usable else frame
        else:
            self.hint, self.shown, self._usable = self._illegible, frame, usable
            if not 0 <= frame.seconds - self._stacked_at < LAYER_SPACING_S:
                self._stacked_at = frame.seconds
                for crop in usable.crops:
                    self._lay(crop, frame.seconds)
        self.seconds = {"find": found - started, "stack": perf_counter() - found}
        return seen

    def picture(self, times: Container[float] | None = None) -> Probe | None:
        """The largest stack with something new, of all frames or of those at the given times.

        None if there is nothing new, or if it is too poor to tell whose hand it is.
        """
        crops, news = [], False
        for part, stacks in self._stacks.items():
            offers = {
                (part, times is None, *(layer.seconds for layer in layers)): (stack, layers)
                for stack in stacks
                if (layers := stack.layers(times))
            }
            fresh = [key for key in offers if key not in self._given]
            if offers:
                key = max(fresh or offers, key=len)
                crops.append(offers[key])
                self._given.add(key)
                news |= bool(fresh)
        return self._describe([stack.only(layers) for stack, layers in crops]) if news else None

    def samples(self) -> list[Probe]:
        """What is worth enrolling: the largest stack, and any large one that may be another hand's.

        The enrolment is refused if those turn out not to match.
        """
        pictures: dict[int, list[Crop]] = {}
        for stacks in self._stacks.values():
            largest, *others = sorted(stacks, key=len, reverse=True)
            least = LEAST_SHARE * len(largest) if self._tracks > 1 or self._jumped else inf
            for number, stack in enumerate([largest, *(s for s in others if len(s) >= least)]):
                pictures.setdefault(number, []).append(stack.average())
        # The largest comes last, so that its hint is the one that stays.
        return [probe for crops in reversed(pictures.values()) if (probe := self._describe(crops))]

    def start_afresh(self) -> None:
        """Forget the frames so far, and go on following the hand."""
        self._stacks, self._given = {}, set()

    def _lay(self, crop: Crop, seconds: float) -> None:
        stacks = self._stacks.setdefault(crop.part, [])
        stacks.sort(key=len, reverse=True)
        same_hand, before = self._tracks == 1, self._latest.get(crop.part)
        self._latest[crop.part] = crop
        if not any(stack.add(crop, seconds, same_hand) for stack in stacks):
            stacks[MOST_STACKS - 1 :] = [Stack(crop, seconds)]
            if before and not self._jumped:
                self._jumped = not Stack(before).add(crop, seconds, same_hand)

    def _describe(self, crops: Sequence[Crop]) -> Probe | None:
        assert self._usable is not None
        probe = self._pipeline.describe(replace(self._usable, crops=tuple(crops)), self.seconds)
        self._illegible = probe if isinstance(probe, Hint) else None
        return None if isinstance(probe, Hint) else probe


def samples_of(
    pipeline: Pipeline, recording: Recording, tell: Tell | None = None
) -> list[Probe] | Hint:
    """What to enrol of a recording, which is read no further than is useful."""
    visit = Visit(pipeline)
    for frame in recording.frames:
        visit.see(frame)
        if tell:
            tell(visit.hint)
        if visit.full:
            if samples := visit.samples():
                return samples
            visit.start_afresh()
    return visit.samples() or visit.advice


def merged(pipeline: Pipeline, probes: Sequence[Probe]) -> Probe | None:
    """Several faint pictures of one hand as one clearer picture. Clear ones gain nothing."""
    if len(probes) < 2 or not any(probe.faint for probe in probes):
        return None
    stacks = {crop.part: Stack(crop) for crop in probes[0].crops}
    joined = [stacks[c.part].add(c) for each in probes[1:] for c in each.crops if c.part in stacks]
    if not any(joined):
        return None
    crops = tuple(stack.average() for stack in stacks.values())
    probe = pipeline.describe(replace(probes[0].sighting, crops=crops))
    return probe if isinstance(probe, Probe) else None


def with_stack(pipeline: Pipeline, probes: Sequence[Probe]) -> list[Probe]:
    """What is stored of an enrolment's pictures."""
    return [*probes, *filter(None, [merged(pipeline, probes)])]
