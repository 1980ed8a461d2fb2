"""The Python API: enrol, verify and identify from images."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np

from palmgate.config import Config
from palmgate.decision import Decision, Outcome
from palmgate.enrolment import Enroller, Enrolment, check_image_count
from palmgate.errors import InputError, NoUsableHandError
from palmgate.images import Source, read_frame
from palmgate.pipeline import Pipeline, Probe
from palmgate.recogniser import Recogniser
from palmgate.store.database import Store
from palmgate.store.people import People, clean_name
from palmgate.values import Hint

Shot: TypeAlias = Source | Probe | Hint
"""A file, an array, or what `Gate.look` has already made of one."""
Shots: TypeAlias = Shot | Iterable[Shot]


class Gate:
    """A data directory and the recogniser that a config names. Use one in each thread."""

    def __init__(self, data_dir: str | PathLike[str], config: Config) -> None:
        self.config = config
        self.pipeline = Pipeline(config)
        self.store = Store(Path(data_dir))
        self.people = People(self.store)
        self.recogniser = Recogniser(config, self.pipeline, self.store)
        self.enroller = Enroller(self.pipeline, self.store, self.recogniser)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.recogniser.gallery.close()
        self.store.close()

    def look(self, image: Shot) -> Probe | Hint:
        """Find and describe the hand in an image."""
        return image if isinstance(image, Probe | Hint) else self.pipeline.look(read_frame(image))

    def enroll(
        self, name: str, images: Shots, then: Callable[[Enrolment], None] | None = None
    ) -> Enrolment:
        """Store images of one hand, skipping unusable ones. A known name keeps what it had."""
        name, shots = clean_name(name), _listed(images)
        check_image_count(len(shots))
        probes, hints = self._look_at_all(shots)
        if not probes:
            raise NoUsableHandError(f"no usable image, so nothing was stored. {hints[0][1].advice}")
        return replace(self.enroller.enroll(name, probes, then), skipped=tuple(hints))

    def verify(self, name: str, images: Shots) -> Decision:
        """Is this that person? Several images count as one attempt."""
        person = self.people.named(name)
        if not len(self.recogniser.samples.index(person.id)):
            raise InputError(f"{person.name!r} has no {self.pipeline.trait} enrolled; enrol one")
        probes, hints = self._look_at_all(_listed(images))
        return _best([self.recogniser.verify(name, probe, len(probes)) for probe in probes], hints)

    def identify(self, images: Shots) -> Decision:
        """Who is this? Several images count as one attempt."""
        probes, hints = self._look_at_all(_listed(images))
        return _best([self.recogniser.identify(probe, len(probes)) for probe in probes], hints)

    def remove(self, name: str) -> None:
        """Erase a person and all their samples."""
        self.people.remove(name)

    def _look_at_all(self, shots: Sequence[Shot]) -> tuple[list[Probe], list[tuple[int, Hint]]]:
        _ = self.recogniser.rule  # An uncalibrated set-up says so, whatever the images show.
        seen = [self.look(shot) for shot in shots]
        hints = [(number, each) for number, each in enumerate(seen) if isinstance(each, Hint)]
        return [each for each in seen if isinstance(each, Probe)], hints


def _listed(images: Shots) -> list[Shot]:
    if isinstance(images, str | np.ndarray) or not isinstance(images, Iterable):
        return [images]
    return list(images)


def _best(decisions: list[Decision], hints: list[tuple[int, Hint]]) -> Decision:
    """One decision for an attempt of several frames."""
    if not decisions:
        return Decision(Outcome.RETRY, hint=hints[-1][1] if hints else Hint.NO_HAND)
    best = max(decisions, key=lambda each: -np.inf if each.score is None else each.score)
    if len({each.person for each in decisions if each.accepted}) > 1:
        return replace(best, outcome=Outcome.AMBIGUOUS, person=None)
    return best
