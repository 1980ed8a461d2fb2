"""The Python API: enrol, verify and identify from visits."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np

from palmgate.attempt import identifier, verifier
from palmgate.config import Config
from palmgate.contracts import Liveness
from palmgate.decision import Decision
from palmgate.enrolment import Enroller, Enrolment, check_image_count
from palmgate.errors import InputError, NoUsableHandError
from palmgate.images import Source, read_frame
from palmgate.pipeline import Pipeline, Probe
from palmgate.playback import Answer, play, tries_of
from palmgate.plugin import Kind
from palmgate.recogniser import Recogniser
from palmgate.recording import Recording
from palmgate.store.database import Store
from palmgate.store.people import People, clean_name
from palmgate.values import Hint
from palmgate.visit import Tell, samples_of

Shot: TypeAlias = Source | Recording | Probe
"""A photo, a video, a folder of frames, an array, or a picture that has been described already."""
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

    def look(self, image: Source) -> Probe | Hint:
        """Find and describe the hand in one image."""
        return self.pipeline.look(read_frame(image))

    def enroll(
        self,
        name: str,
        images: Shots,
        then: Callable[[Enrolment], None] | None = None,
        tell: Tell | None = None,
    ) -> Enrolment:
        """Store visits of one hand, skipping unusable ones. A known name keeps what it had."""
        name, shots = clean_name(name), self._visits(images)
        check_image_count(len(shots))
        seen = [
            [each] if isinstance(each, Probe) else samples_of(self.pipeline, each, tell)
            for each in shots
        ]
        hints = tuple((number, each) for number, each in enumerate(seen) if isinstance(each, Hint))
        probes = [probe for each in seen if not isinstance(each, Hint) for probe in each]
        if not probes:
            raise NoUsableHandError(f"no usable image, so nothing was stored. {hints[0][1].advice}")
        return replace(self.enroller.enroll(name, probes, then), skipped=hints)

    def verify(self, name: str, images: Shots, live: bool = False) -> Decision:
        """Is this that person? Several visits count as one attempt."""
        return self.attempt(name, images, live).decision

    def identify(self, images: Shots, live: bool = False) -> Decision:
        """Whose hand is this? Several visits count as one attempt."""
        return self.attempt(None, images, live).decision

    def attempt(
        self, name: str | None, images: Shots, live: bool = False, tell: Tell | None = None
    ) -> Answer:
        """`verify`, or without a name `identify`, with the picture that decided.

        With `live`, the liveness check must pass too.
        """
        if name is not None:
            person = self.people.named(name)
            if not len(self.recogniser.samples.index(person.id)):
                raise InputError(
                    f"{person.name!r} has no {self.pipeline.trait} enrolled; enrol one"
                )
        shots = self._visits(images)
        if name is None:
            match = identifier(self.recogniser, tries_of(shots), wait=True)
        else:
            match = verifier(self.recogniser, name, tries_of(shots))
        return play(self.pipeline, shots, match, self._liveness if live else None, tell)

    def remove(self, name: str) -> None:
        """Erase a person and all their samples."""
        self.people.remove(name)

    @cached_property
    def _liveness(self) -> Liveness:
        liveness: Liveness = self.config.choice(Kind.LIVENESS).create()
        return liveness

    def _visits(self, images: Shots) -> list[Recording | Probe]:
        _ = self.recogniser.rule  # An uncalibrated set-up says so, whatever the images show.
        if isinstance(images, str | np.ndarray) or not isinstance(images, Iterable):
            images = [images]
        return [
            each if isinstance(each, Recording | Probe) else Recording.of(each) for each in images
        ]
