"""Enrolment: the checks that keep one hand to one name, and the transaction that stores it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from palmgate.decision import SAME_HAND_RATE, Rule
from palmgate.errors import EnrolmentError
from palmgate.pipeline import Pipeline, Probe
from palmgate.recogniser import Recogniser
from palmgate.search import Index, Numbers
from palmgate.store.database import Store
from palmgate.store.people import People, Person
from palmgate.values import Floats, Hint
from palmgate.vetting import Vetting
from palmgate.visit import merged, with_stack

MAX_IMAGES = 50
"""In one enrolment."""
MAX_HANDS = 10
"""For one person and trait: a close-up reader takes each finger as a hand."""
MAX_SAMPLES = 400
"""For one person and trait."""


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
        if not self.one_hand(probes):
            raise EnrolmentError("the images are not all of one hand; enrol each hand by itself")
        probes = with_stack(self._pipeline, probes)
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
        """Whether a chain of matches links all the probes, directly or by way of their stacks."""
        if not probes:
            raise EnrolmentError("there is nothing to enrol")
        groups = [[probe] for probe in probes]
        for stacking in (False, True):
            groups = self._linked(groups, stacking, len(probes) - 1)
        return len(groups) == 1

    def _linked(self, groups: list[list[Probe]], stacking: bool, links: int) -> list[list[Probe]]:
        """Each group takes in the others that match it, for as long as it grows."""
        linked = []
        while groups:
            group, *groups = sorted(groups, key=len, reverse=True)
            newcomers = group
            while newcomers and groups:
                stack = merged(self._pipeline, group) if stacking else None
                known = ([stack] if stack else []) if stacking else newcomers
                joining = [each for each in groups if self._any_match(known, each, links)]
                groups = [each for each in groups if each not in joining]
                newcomers = [probe for each in joining for probe in each]
                group = group + newcomers
            linked.append(group)
        return linked

    def _any_match(self, these: list[Probe], those: list[Probe], links: int) -> bool:
        rule = self._same_hand_rule  # First, since it sets the weights that the scores depend on.
        scores = (self._likeness(one, other) for one, other in product(these, those))
        return any(rule.accepts(np.array([score]), links)[0] for score in scores)

    @property
    def _same_hand_rule(self) -> Rule:
        return replace(self._recogniser.rule, false_accept_rate=SAME_HAND_RATE)

    def _likeness(self, first: Probe, second: Probe) -> float:
        parts = np.array([crop.part for crop in second.crops])
        zeros = np.zeros(len(parts), int)
        index = Index(np.arange(len(parts)), zeros, zeros, parts)

        def score(crop: int, rows: Numbers) -> Floats:
            references = [second.features[row] for row in rows]
            return self._pipeline.score([first.features[crop]], references).ravel()

        vetting = Vetting(self._recogniser.rule, first, lambda _, row: second.crops[row])
        ranking = index.rank(first, vetting.of(score, index))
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
