"""Enrolment: the checks that keep one hand to one name, and the transaction that stores it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from palmgate.decision import Rule
from palmgate.errors import EnrolmentError
from palmgate.pipeline import Pipeline, Probe
from palmgate.recogniser import Recogniser
from palmgate.search import Index
from palmgate.store.database import Store
from palmgate.store.people import People, Person
from palmgate.values import Hint

MAX_IMAGES = 50
"""In one enrolment."""
MAX_HANDS = 10
"""For one person and trait: a close-up reader takes each finger as a hand."""
MAX_SAMPLES = 400
"""For one person and trait."""
SAME_HAND_RATE = 1e-4
"""How often a stranger's image among an enrolment's may go unnoticed."""


@dataclass(frozen=True)
class Enrolment:
    """What was stored."""

    person: Person
    samples: int
    new_hand: bool
    skipped: tuple[tuple[int, Hint], ...] = ()
    """The position of each unusable image, and why it was."""


def check_image_count(count: int) -> None:
    if not 1 <= count <= MAX_IMAGES:
        raise EnrolmentError(f"enrol 1 to {MAX_IMAGES} images at a time, not {count}")


class Enroller:
    """Adds the probes of one hand to a person."""

    def __init__(self, pipeline: Pipeline, store: Store, recogniser: Recogniser) -> None:
        self._pipeline, self._store, self._recogniser = pipeline, store, recogniser
        self._people, self._samples = People(store), recogniser.samples

    def enroll(
        self, name: str, probes: Sequence[Probe], then: Callable[[Enrolment], None] | None = None
    ) -> Enrolment:
        """Check and store. What `then` writes is part of the same transaction."""
        check_image_count(len(probes))
        if not self.one_hand(probes):
            raise EnrolmentError("the images are not all of one hand; enrol each hand by itself")
        self._recogniser.gallery.whole()  # The slow part, if any, happens before the write lock.
        with self._store.transaction():
            person = self._people.ensure(name)
            self._refuse_duplicate(person, probes)
            own = self._samples.index(person.id)
            hand = self._known_hand(own, probes)
            added = sum(len(probe.crops) for probe in probes)
            hands = len(set(own.hands.tolist())) + (hand is None)
            if hands > MAX_HANDS or len(own) + added > MAX_SAMPLES:
                raise EnrolmentError(
                    f"a person has at most {MAX_HANDS} hands and {MAX_SAMPLES} samples; "
                    f"remove {person.name!r} and enrol them afresh"
                )
            target = self._samples.add_hand(person.id) if hand is None else hand
            for probe in probes:
                for crop, features in zip(probe.crops, probe.features, strict=True):
                    self._samples.add(person.id, target, crop, features)
            enrolment = Enrolment(self._people.named(name), added, new_hand=hand is None)
            if then:
                then(enrolment)
            return enrolment

    def one_hand(self, probes: Sequence[Probe]) -> bool:
        """Whether a chain of matching pairs links all the probes."""
        rule = self._same_hand_rule  # First, since it sets the weights that the scores depend on.
        groups = list(range(len(probes)))
        for first, second in combinations(range(len(probes)), 2):
            if groups[first] != groups[second]:
                score = self._likeness(probes[first], probes[second])
                if rule.accepts(np.array([score]), len(probes) - 1)[0]:
                    groups = [groups[first] if each == groups[second] else each for each in groups]
        return len(set(groups)) <= 1

    @property
    def _same_hand_rule(self) -> Rule:
        return replace(self._recogniser.rule, false_accept_rate=SAME_HAND_RATE)

    def _likeness(self, first: Probe, second: Probe) -> float:
        parts = np.array([crop.part for crop in second.crops])
        zeros = np.zeros(len(parts), int)
        ranking = Index(zeros, zeros, zeros, parts).rank(
            first,
            lambda crop, rows: self._pipeline.score(
                [first.features[crop]], [second.features[row] for row in rows]
            )[0],
        )
        return float(ranking.scores[0]) if len(ranking.scores) else np.nan

    def _refuse_duplicate(self, person: Person, probes: Sequence[Probe]) -> None:
        everyone = self._recogniser.gallery.whole()
        for probe in probes:
            ranking = self._recogniser.rank(probe, everyone)
            matched = self._recogniser.rule.accepts(ranking.scores, ranking.samples)
            for other in ranking.people[matched & (ranking.people != person.id)].tolist():
                if owner := self._people.with_id(other):
                    raise EnrolmentError(f"this hand is already enrolled as {owner.name!r}")

    def _known_hand(self, own: Index, probes: Sequence[Probe]) -> int | None:
        for probe in probes:
            ranking = self._recogniser.rank(probe, own)
            if self._same_hand_rule.accepts(ranking.scores[:1], ranking.samples).any():
                return int(ranking.hands[0])
        return None
