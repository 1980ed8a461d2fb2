"""The liveness check's evidence in full. It takes about ten minutes; -s shows the figures."""

from collections import defaultdict
from itertools import count

import numpy as np
import pytest

import palmgate
from palmgate.drawn import DrawnHand
from palmgate_plugins.liveness import strokes
from support.attacks import KINDS, Visit, attack, live
from support.attempts import attempt
from support.victims import victims

FIRST_SEED = 50_000
"""The check's constants were chosen on seeds below 2,000."""
ATTACKS = 1000
LIVE_HANDS = 50
VISITS_EACH = 6
CASIA_HANDS = 24


@pytest.fixture(scope="module")
def robbed(tmp_path_factory):
    """A door, and the people of it whose photos the attacker has."""
    with palmgate.open(tmp_path_factory.mktemp("robbed")) as gate:
        finder = gate.pipeline.finder
        people = [*victims("11k-palm", finder), *victims("casia-hand", finder, CASIA_HANDS)]
        for victim in people:
            gate.enroll(victim.name, victim.enrolment)
        yield gate, people


def test_no_photo_attack_opens_the_door(robbed):
    """Only attacks that open the door with the check bypassed count. The rest must fail too."""
    gate, people = robbed
    posers = [victim for victim in people if victim.changes_pose]
    counted, opened = defaultdict(list), []
    for tried in count(1):
        seed, kind = FIRST_SEED + tried, KINDS[tried % len(KINDS)]
        pool = posers if kind == "flipped" else people
        victim = pool[np.random.default_rng(seed).integers(len(pool))]
        name = victim.name if seed % 2 else None
        result = attempt(gate, attack(kind, victim.loot, seed), name)
        if result.opened:
            opened.append((kind, victim.name, seed))
        if attempt(gate, attack(kind, victim.loot, seed), name, checked=False).opened:
            counted[kind].append(result.tracked)
        if sum(map(len, counted.values())) == ATTACKS:
            break
        assert tried < 2 * ATTACKS, "too few attacks match to show anything"
    print(f"\n{len(people)} hands, {tried} attacks, {ATTACKS} matched, {len(opened)} opened")
    for kind, tracked in counted.items():
        print(f"{kind}: {len(tracked)} matched, followed in {np.mean(tracked):.0%} of frames")
    assert not opened


def test_real_changes_of_pose_are_measured_but_refused_as_two_photos(robbed, monkeypatch):
    gate, people = robbed
    posers = [each for each in people if each.changes_pose and each.name.startswith("11k")]

    def openings():
        visits = ((Visit(each.loot.photos * 4, fps=10), each.name) for each in posers)
        return sum(attempt(gate, *visit).opened for visit in visits)

    as_shipped = openings()
    monkeypatch.setattr(strokes, "LARGEST_STEP", 2)
    by_movement_alone = openings()
    print(f"\n{len(posers)} pairs: {by_movement_alone} move enough, {as_shipped} opened")
    assert as_shipped == 0
    assert by_movement_alone >= len(posers) / 2


def test_live_hands_open_the_door(gate):
    seconds, failed = defaultdict(list), []
    for number in range(LIVE_HANDS):
        hand, name = DrawnHand(FIRST_SEED + number, left=number % 4 < 2), f"drawn {number}"
        gate.enroll(name, [hand.photo(shot) for shot in range(3)])
        for seed in range(hand.seed * VISITS_EACH, (hand.seed + 1) * VISITS_EACH):
            visit = live(hand, seed)
            result = attempt(gate, visit, name if number % 2 else None)
            if not result.opened:
                failed.append((hand, seed))
                continue
            for group in ("all", f"{visit.fps:2} fps", "clutter" if seed % 2 else "wall"):
                seconds[group].append(result.seconds)
    print(f"\n{LIVE_HANDS * VISITS_EACH} visits, failed: {failed}")
    for group, taken in sorted(seconds.items()):
        median, slow = np.percentile(taken, [50, 95])
        print(f"{group}: {len(taken)} opened, median {median:.2f} s, 95% within {slow:.2f} s")
    assert len(seconds["all"]) >= 0.98 * LIVE_HANDS * VISITS_EACH
