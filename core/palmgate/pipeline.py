"""The way of a frame: ROI, quality checks and extractors, and the matcher that follows them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from palmgate import host, quality
from palmgate.config import Config
from palmgate.contracts import Extractor, Fuses, Matcher, RoiFinder
from palmgate.plugin import Kind
from palmgate.values import Crop, Features, Floats, Hint, Image, Sighting, Trait, grey


@dataclass(frozen=True, eq=False)
class Probe:
    """A usable frame: the crops that passed the checks, and the features of each."""

    sighting: Sighting
    features: tuple[Features, ...]
    seconds: Mapping[str, float]
    """The time that each stage took."""

    @property
    def crops(self) -> tuple[Crop, ...]:
        return self.sighting.crops


class Pipeline:
    """The plugins that a config names, made and checked against each other."""

    def __init__(self, config: Config) -> None:
        extractors, matcher = config.choices(Kind.EXTRACTOR), config.choice(Kind.MATCHER)
        self.finder: RoiFinder = config.choice(Kind.ROI).create()
        self.trait = Trait(self.finder.trait)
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
        """Find the hand in a frame and describe it."""
        started = perf_counter()
        sighting = self.finder.find(frame, None)
        if isinstance(sighting, Hint):
            return sighting
        return self.describe(sighting, perf_counter() - started)

    def look_cropped(self, image: Image) -> Probe | Hint:
        """Describe an image that is a region of interest already."""
        return self.describe(Sighting((Crop(grey(image)),)))

    def describe(self, sighting: Sighting, finding_seconds: float = 0.0) -> Probe | Hint:
        """Check the crops of a sighting, and extract the features of those that pass."""
        started = perf_counter()
        hints = [quality.check(crop, self.trait) for crop in sighting.crops]
        usable = [number for number, hint in enumerate(hints) if hint is None]
        if not usable:
            return next(filter(None, hints), Hint.NO_HAND)
        crops = tuple(sighting.crops[number] for number in usable)
        corners = tuple(sighting.corners[number] for number in usable if sighting.corners)
        if corners:
            placed = zip(crops, np.array(corners, np.float32), strict=True)
            crops = tuple(replace(crop, corners=place) for crop, place in placed)
        sighting = replace(sighting, crops=crops, corners=corners)
        features = tuple(self.extract(crop) for crop in sighting.crops)
        seconds = {"find": finding_seconds, "extract": perf_counter() - started}
        return Probe(sighting, features, seconds)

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


def _suits(matcher: Matcher, extractors: list[Extractor]) -> bool:
    same_kind = all(extractor.kind == matcher.accepts for extractor in extractors)
    return same_kind and (len(extractors) == 1 or isinstance(matcher, Fuses))


def _digest(stamps: tuple[str, ...]) -> str:
    return hashlib.sha256("\n".join(stamps).encode()).hexdigest()[:12]
