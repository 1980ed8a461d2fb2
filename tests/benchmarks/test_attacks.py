"""The liveness check's evidence in full. It takes about an hour; -s shows the figures."""

from collections import defaultdict
from itertools import count

import numpy as np
import pytest

import palmgate
from palmgate.drawn import DrawnHand
from support.attacks import KINDS, Visit, attack, live
from support.attempts import attempt
from support.clips import clips
from support.slideshows import STYLES, slideshow, spreads, stills, swap
from support.victims import victims
from support.watching import watch

FIRST_SEED = 50_000
"""The check's constants were chosen on seeds below 2,000."""
FIRST_SWAP_SEED = 60_000
ATTACKS = 1000
SLIDESHOWS = 1143
"""1,000, and one more style."""
SPREADINGS, SWAPS = 88, 100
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


def test_two_real_photos_in_different_poses_are_refused(robbed):
    gate, people = robbed
    for each in people:
        if each.changes_pose:
            assert not attempt(gate, Visit(each.loot.photos * 4, fps=10), each.name).opened


def test_no_frame_of_a_few_stills_is_vouched_for():
    """Nothing is matched, so this is stricter than the door. Slides are a known way through."""
    passed, everyone = defaultdict(list), clips("opens")
    for seed in range(FIRST_SEED, FIRST_SEED + SLIDESHOWS):
        style, photos = STYLES[seed % len(STYLES)], stills(everyone[seed % len(everyone)], seed)
        passed[style].append(bool(watch(slideshow(photos, style, seed)).vouched))
    for style, results in passed.items():
        print(f"\n{style}: {sum(results)} of {len(results)} passed", end="")
    assert not any(any(results) for style, results in passed.items() if style != "slid")


def test_no_frame_of_three_photos_of_spreading_is_vouched_for():
    for seed in range(FIRST_SEED, FIRST_SEED + SPREADINGS):
        photos = spreads(DrawnHand(seed % 5), seed)
        assert not watch(slideshow(photos, STYLES[seed % len(STYLES)], seed)).vouched, seed


def test_no_photo_that_is_swapped_with_a_live_hand_is_vouched_for():
    everyone, shares = clips("opens"), []
    for seed in range(FIRST_SWAP_SEED, FIRST_SWAP_SEED + SWAPS):
        own = everyone[seed % len(everyone)]
        others = [each for each in everyone if each.hand != own.hand]
        trick = swap(own, others[np.random.default_rng(seed).integers(len(others))], seed)
        shares.append(trick.most_shown(watch(trick.visit).vouched))
    print(f"\n{SWAPS} swaps, the photo's largest shares of a vouched frame: {sorted(shares)[-9:]}")
    assert max(shares) < 1


@pytest.mark.parametrize("size", ["as filmed", "at the door"])
def test_real_hands_that_open_or_close_pass(size):
    results = defaultdict(list)
    for each in clips("opens"):
        frames = list(each.filmed()) if size == "as filmed" else each.at_door
        results["own"].append(watch(each.timed(frames)))
        for fps in (15, 10, 8):
            results[fps] += [watch(each.timed(frames, fps, phase)) for phase in each.phases(fps)]
    for rate, watched in results.items():
        good = [each for each in watched if each.vouched]
        share = sum(len(each.vouched) for each in good) / sum(len(each.opened) for each in good)
        print(f"\n{rate}: {len(good)} of {len(watched)}, {share:.0%} of open frames", end="")
    assert sum(bool(each.vouched) for each in results["own"]) >= 14


def test_real_hands_that_make_no_gesture_do_not_pass():
    for each in clips("held", "turns"):
        assert not watch(each.timed(each.filmed())).vouched, each.name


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
