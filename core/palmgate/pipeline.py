"""The way of a frame: ROI, quality checks and extractors, and the matcher that follows them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from palmgate import host, quality
from palmgate.config import Config
from palmgate.contracts import Extractor, Fuses, Matcher, RoiFinder
from palmgate.legibility import legibility
from palmgate.plugin import Kind
from palmgate.posture import is_open
from palmgate.values import Crop, Features, Floats, Hint, Image, Sighting, Trait, grey


@dataclass(frozen=True, eq=False)
class Probe:
    """A picture to match, of one frame or of a stack: its usable crops, and their features."""

    sighting: Sighting
    features: tuple[Features, ...]
    seconds: Mapping[str, float]
    """The time that each stage took."""
    faint: bool = False
    """Whether more pictures of the same skin would make it clearer."""
    doubt: Hint | None = None
    """Why it may fail to match its owner."""

    @property
    def crops(self) -> tuple[Crop, ...]:
        return self.sighting.crops


class _ReadyMade:
    """In place of a finder, for images that are regions of interest already."""

    def __init__(self, trait: Trait) -> None:
        self.trait = trait

    def find(self, frame: Image, previous: Sighting | None = None) -> Sighting:
        return Sighting((Crop(grey(frame)),))


class Pipeline:
    """The plugins that a config names, made and checked against each other."""

    def __init__(self, config: Config, cropped: bool = False) -> None:
        extractors, matcher = config.choices(Kind.EXTRACTOR), config.choice(Kind.MATCHER)
        self.finder: RoiFinder = config.choice(Kind.ROI).create()
        self.trait = Trait(self.finder.trait)
        if cropped:
            self.finder = _ReadyMade(self.trait)
        self.extractors: list[Extractor] = [each.create(self.trait) for each in extractors]
        self.matcher: Matcher = matcher.create(self.trait)
        names = "+".join(each.plugin.name for each in extractors)
        self.name = f"{self.trait} {names} {matcher.plugin.name}"
        self.stamps = (self.trait.value, *(each.stamp for each in extractors), matcher.stamp)
        self.features_stamp = _digest(self.stamps[:-1])
        self.stamp = _digest(self.stamps)
        if not _suits(self.matcher, self.extractors):
            raise config.error(
                "matcher.plugin",
                f"{matcher.plugin.name} can't use the features of {names}; {self._alternatives()}",
            )

    def look(self, frame: Image) -> Probe | Hint:
        """Find the hand in one frame and describe it."""
        seen = self.finder.find(frame, None)
        usable = seen if isinstance(seen, Hint) else self.sift(seen, frame)
        return usable if isinstance(usable, Hint) else self.describe(usable)

    def sift(self, sighting: Sighting, frame: Image) -> Sighting | Hint:
        """The crops of a frame that are worth keeping, each with its place in the frame."""
        if sighting.landmarks is not None and not is_open(sighting.landmarks):
            return Hint.CLOSED
        if sighting.corners:
            placed = zip(sighting.crops, np.array(sighting.corners, np.float32), strict=True)
            size = frame.shape[1], frame.shape[0]
            crops = tuple(replace(crop, corners=place, frame_size=size) for crop, place in placed)
            sighting = replace(sighting, crops=crops)
        return _without(sighting, [quality.check(crop, self.trait) for crop in sighting.crops])

    def describe(
        self, sighting: Sighting, seconds: Mapping[str, float] | None = None
    ) -> Probe | Hint:
        """Extract the features of the crops that are legible. `seconds` are of earlier stages."""
        started, free_hand = perf_counter(), sighting.landmarks is not None
        marks = [legibility(crop, self.trait, free_hand) for crop in sighting.crops]
        legible = _without(sighting, [mark.doubt if mark.hopeless else None for mark in marks])
        if isinstance(legible, Hint):
            return legible
        features = tuple(self.extract(crop) for crop in legible.crops)
        seconds = {**(seconds or {}), "extract": perf_counter() - started}
        doubt = marks[0].doubt if all(mark.doubt for mark in marks) else None
        return Probe(legible, features, seconds, any(mark.faint for mark in marks), doubt)

    def extract(self, crop: Crop) -> Features:
        """What every extractor makes of the crop."""
        return tuple(extractor.extract(crop) for extractor in self.extractors)

    def score(self, probes: list[Features], references: list[Features]) -> Floats:
        """The matcher's scores. One that isn't a number is an error, never a match."""
        scores = np.asarray(self.matcher.score(probes, references), np.float64)
        if scores.shape != (len(probes), len(references)) or not np.isfinite(scores).all():
            raise RuntimeError(f"{self.name}: the matcher must give a finite score for each pair")
        return scores

    def closest(
        self, probe: Probe, parts: Sequence[str], references: Sequence[Features]
    ) -> tuple[int, int] | None:
        """The numbers of the probe's crop and the reference of its part that are most alike."""
        pairs = [
            (self.score([probe.features[number]], [references[other]])[0, 0], number, other)
            for number, crop in enumerate(probe.crops)
            for other, part in enumerate(parts)
            if crop.part == part
        ]
        return max(pairs)[1:] if pairs else None

    def weigh(self, weights: tuple[float, ...]) -> None:
        """Give a fusing matcher the weights that calibration derived."""
        if weights and isinstance(self.matcher, Fuses):
            self.matcher = self.matcher.weighted(weights)

    def _alternatives(self) -> str:
        names = []
        for name in host.installed(Kind.MATCHER):
            matcher = Config({"matcher": {"plugin": name}}).choice(Kind.MATCHER).create(self.trait)
            if _suits(matcher, self.extractors):
                names.append(name)
        return f"use {', '.join(names)}" if names else "no installed matcher can"


def _without(sighting: Sighting, hints: Sequence[Hint | None]) -> Sighting | Hint:
    """The sighting without its crops that have a hint; or the first hint, if all have one."""
    if all(hints):
        return next(filter(None, hints), Hint.NO_HAND)
    crops = tuple(crop for crop, hint in zip(sighting.crops, hints, strict=True) if hint is None)
    return replace(sighting, crops=crops)


def _suits(matcher: Matcher, extractors: list[Extractor]) -> bool:
    same_kind = all(extractor.kind == matcher.accepts for extractor in extractors)
    return same_kind and (len(extractors) == 1 or isinstance(matcher, Fuses))


def _digest(stamps: tuple[str, ...]) -> str:
    return hashlib.sha256("\n".join(stamps).encode()).hexdigest()[:12]
