"""A seeded sample of the attacks and live visits in tests/benchmarks/test_attacks.py."""

import numpy as np
import pytest

import palmgate
from palmgate.drawn import DrawnHand, Pose
from support.attacks import KINDS, Loot, Visit, attack, live
from support.attempts import attempt
from support.victims import victims

pytestmark = pytest.mark.spoof

HANDS = {"ada": DrawnHand(71), "bo": DrawnHand(72, left=True)}
MODES = pytest.mark.parametrize("two_factor", [True, False], ids=["two-factor", "hand alone"])


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    with palmgate.open(tmp_path_factory.mktemp("door")) as gate:
        for name, hand in HANDS.items():
            gate.enroll(name, [hand.photo(shot) for shot in range(3)])
        yield gate


def assert_stopped_by_the_check(gate, kind, loot, seed, name):
    assert attempt(gate, attack(kind, loot, seed), name, checked=False).opened
    assert not attempt(gate, attack(kind, loot, seed), name).opened


@MODES
@pytest.mark.parametrize("kind", KINDS)
def test_a_drawn_photo_matches_but_does_not_open(door, kind, two_factor):
    name = "ada" if two_factor else "bo"
    loot = Loot.drawn(HANDS[name])
    assert_stopped_by_the_check(door, kind, loot, int(two_factor), name if two_factor else None)


def test_a_real_photo_matches_but_does_not_open(gate):
    everyone = victims("11k-palm", gate.pipeline.finder)
    victim = next(each for each in everyone if each.changes_pose)
    gate.enroll(victim.name, victim.enrolment)
    for seed, kind in enumerate(KINDS):
        assert_stopped_by_the_check(gate, kind, victim.loot, seed, victim.name)


@MODES
@pytest.mark.parametrize("seed", range(4))
def test_a_live_hand_opens_within_three_seconds(door, seed, two_factor):
    name = "ada" if two_factor else "bo"
    result = attempt(door, live(HANDS[name], seed), name if two_factor else None)
    assert result.opened
    assert result.seconds < 3


def test_a_live_stranger_does_not_open(door):
    assert not attempt(door, live(DrawnHand(73), 0), "ada").opened


def test_a_photo_shown_before_and_after_a_live_hand_does_not_open(door):
    photo, own = HANDS["ada"].posed(Pose(0)), DrawnHand(73)
    moving = [own.posed(Pose(spread)) for spread in 1 - abs(np.linspace(-1, 1, 13))]
    visit = Visit([*[photo] * 3, *moving, *[photo] * 6], fps=15)
    assert attempt(door, visit, "ada", checked=False).opened
    assert not attempt(door, visit, "ada").opened


@pytest.mark.parametrize("spreads", [(0, 1), (0, 0.5, 1, 0.5)], ids=["two", "three"])
def test_a_few_photos_shown_in_turn_do_not_open(door, spreads):
    visit = Visit([HANDS["ada"].posed(Pose(spread)) for spread in spreads] * 5, fps=10)
    assert attempt(door, visit, "ada", checked=False).opened
    assert not attempt(door, visit, "ada").opened
