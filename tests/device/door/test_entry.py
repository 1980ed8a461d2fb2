"""The ways in, on the real store and matcher, with the lock's whole history."""

from datetime import date
from itertools import chain, cycle, islice

import pytest

from palmgate.config import Config
from palmgate.drawn import DrawnHand, empty_scene
from palmgate_device.door.demo import show_door
from palmgate_device.door.simulation import Simulation
from palmgate_device.door.view import Prompt
from palmgate_device.hardware.clock import FakeClock
from palmgate_device.records.credentials import Credential
from support.door import ADA, BEN, CARDS, STRANGER, hand, logged, still, token, wired
from support.shots import photo, photos

SHUT, ONCE = [False], [False, True, False]
ATTEMPTS = ("granted", "refused")


@pytest.mark.parametrize("factor", ["code", "card"])
def test_a_code_or_card_and_its_hand_release_the_door_for_the_set_time(door, factor):
    given = {"keys": f"{door.codes['ada']}#"} if factor == "code" else {"card": CARDS["ada"]}
    assert door.attempt(frames=hand(ADA), **given) is Prompt.GRANTED
    door.step(4.9)
    assert door.history == [False, True] and door.pin("outputs.green").state
    door.step(0.2)
    assert door.history == ONCE
    assert door.log(*ATTEMPTS) == [("granted", "ada", None)]


@pytest.mark.parametrize(
    ("frames", "reason"),
    [
        (lambda: hand(STRANGER), "no_match"),
        (lambda: hand(BEN), "no_match"),
        (lambda: still(ADA), "not_live"),
        (lambda: (), "no_hand"),
        (lambda: chain(islice(still(ADA), 3), hand(STRANGER)), "not_live"),
        (lambda: chain(islice(hand(STRANGER), 9), still(ADA)), "not_live"),
        (lambda: cycle([token(ADA, 0, jump=True), token(ADA, 1, jump=True)]), "not_live"),
        (lambda: cycle([token(ADA), *[empty_scene()] * 9]), "not_live"),
    ],
    ids=["stranger", "colleague", "photo", "none", "photo, hand", "hand, photo", "jumps", "gaps"],
)
def test_her_code_opens_nothing_without_her_own_live_hand(door, frames, reason):
    assert door.attempt(f"{door.codes['ada']}#", frames()) is Prompt.REFUSED
    assert door.history == SHUT
    assert door.log(*ATTEMPTS) == [("refused", "ada", reason)]


def test_a_two_factor_door_ignores_a_hand_and_leaves_the_camera_alone(door):
    door.camera.show(frames := hand(ADA))
    door.wait(3)
    assert next(frames)[0, 1] == 0
    assert door.history == SHUT and door.log(*ATTEMPTS) == []


def test_an_unknown_code_looks_like_a_wrong_hand_at_every_moment(open_door):
    shown = []
    for boot in ("known", "unknown"):
        door, seen = open_door(clock=FakeClock(boot=boot)), []
        door.on_step = lambda status, door=door, seen=seen: seen.append(
            [status.screen, *(door.pin(f"outputs.{name}").state for name in ("red", "lamp"))]
        )
        for frames in (hand(STRANGER), (), hand(STRANGER), hand(STRANGER), hand(STRANGER)):
            door.attempt(f"{door.codes['ada']}#" if boot == "known" else "012345#", frames)
        shown.append(seen)
    assert shown[0] == shown[1]
    assert {Prompt.REFUSED, Prompt.WAIT} <= {screen.prompt for screen, *_ in shown[0]}
    assert door.log("refused")[0] == ("refused", None, "unknown_credential")


def test_neither_a_typed_card_number_nor_a_code_on_a_card_says_who(door):
    assert door.attempt(f"{CARDS['ada']}#", hand(ADA)) is Prompt.REFUSED
    assert door.attempt(card=door.codes["ada"], frames=hand(ADA)) is Prompt.REFUSED
    assert door.history == SHUT


def test_card_plus_code_needs_both_and_is_only_for_those_who_have_it(door):
    codes = door.codes
    assert door.attempt(f"{codes['ada']}#", card=CARDS["cleo"]) is Prompt.REFUSED
    assert door.attempt(f"{codes['cleo']}#", hand(STRANGER)) is Prompt.REFUSED
    assert door.attempt(f"{codes['ada']}#", card=CARDS["ada"]) is Prompt.REFUSED
    assert door.history == SHUT
    assert door.attempt(f"12*{codes['cleo']}#", card=CARDS["cleo"]) is Prompt.GRANTED
    reasons = [reason for *_, reason in door.log(*ATTEMPTS)]
    assert reasons == ["wrong_code", "not_enrolled", "cancelled", "no_hand", None]


def test_failures_slow_a_person_down_across_a_restart_and_a_clock_jump(open_door):
    door = open_door()
    for _ in range(3):
        door.enter("ada", STRANGER)
    door.clock.offset += 86_400
    door = open_door(clock=door.clock)
    assert door.enter("ada", ADA) is Prompt.WAIT
    assert door.status.screen.wait_seconds == 5 and door.history == SHUT
    assert door.enter("ben", BEN) is Prompt.GRANTED
    door.step(5)
    assert door.enter("ada", ADA) is Prompt.GRANTED


def test_cancelling_after_a_look_at_the_hand_counts_as_a_failure(door):
    door.camera.show(hand(STRANGER))
    for _ in range(3):
        door.done(door.remote.press(f"{door.codes['ada']}#"))
        door.done(door.remote.press("*"))
    assert door.enter("ada", ADA) is Prompt.WAIT


def test_digits_that_were_left_behind_are_forgotten(door):
    door.done(door.remote.press("12x²"))
    assert door.status.screen.typed == 2
    door.step(3)
    assert door.enter("ada", ADA) is Prompt.GRANTED


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda people: people.remove("ada"), "removed"),
        (lambda people: people.withdraw("ada", Credential.CODE), "removed"),
        (lambda people: people.set_suspended("ada", True), "suspended"),
    ],
)
def test_a_change_counts_even_in_the_middle_of_an_attempt(door, change, reason):
    door.camera.show(hand(ADA))
    door.done(door.remote.press(f"{door.codes['ada']}#"))
    assert door.status.screen.prompt is Prompt.OPEN_FINGERS
    change(door.office.people)
    door.wait(1)
    assert door.history == SHUT
    assert [each for *_, each in door.log(*ATTEMPTS)] == [reason]


def test_a_time_rule_denies_until_the_clock_is_trusted(open_door):
    door = open_door(clock=FakeClock(vouched_by=None))
    door.office.people.set_validity("ada", None, date(2099, 1, 1))
    assert door.enter("ada", ADA) is Prompt.NOT_ALLOWED
    assert door.enter("ben", BEN) is Prompt.GRANTED
    door.done(door.remote.trust_clock("admin"))
    door = open_door(clock=door.clock)
    assert door.enter("ada", ADA) is Prompt.GRANTED
    door = open_door(clock=FakeClock(seconds=2000, vouched_by=None, boot="the next"))
    assert door.enter("ada", ADA) is Prompt.NOT_ALLOWED
    assert door.log("refused") == [("refused", "ada", "clock_untrusted")]


def test_a_clock_before_the_last_event_is_not_trusted_until_an_administrator_says_so(open_door):
    door = open_door()
    assert door.status.clock_source == "NTP"
    door.clock.offset -= 3600
    for _ in range(2):  # What the first start logs must not make the second believe the clock.
        door = open_door(clock=door.clock)
        door.wait(2)
        assert door.status.clock_source is None
    door.done(door.remote.trust_clock("admin"))
    door.wait(2)
    assert door.status.clock_source == "administrator"
    door.clock.vouched_by, door.clock.offset = None, door.clock.offset + 7200
    assert door.status.clock_source is None


def test_only_a_two_factor_door_does_without_liveness(open_door):
    assert open_door(wired(liveness=False)).enter("ada", ADA, moving=False) is Prompt.GRANTED


def test_the_lamp_is_lit_for_capture_only(door):
    door.enter("ada", ADA)
    door.attempt(f"{door.codes['cleo']}#", card=CARDS["cleo"])
    assert [each.state for each in door.pin("outputs.lamp").states] == ONCE


class TestHandAlone:
    @pytest.fixture
    def door(self, open_door):
        door = open_door(wired(mode="hand-alone"))
        door.wait(0.5)
        return door

    def test_a_hand_that_stays_in_view_is_let_in_once(self, door):
        assert door.attempt(frames=hand(BEN)) is Prompt.GRANTED
        door.camera.show(hand(BEN))
        door.wait(4)
        door.camera.show()
        door.wait(5)
        assert door.history == ONCE and door.log(*ATTEMPTS) == [("granted", "ben", None)]
        assert door.attempt(frames=hand(ADA)) is Prompt.GRANTED

    @pytest.mark.parametrize(
        "frames",
        [
            lambda: hand(STRANGER),
            lambda: still(ADA),
            lambda: chain(islice(still(ADA), 6), hand(BEN)),
        ],
        ids=["stranger", "photo", "her photo, then a colleague's hand"],
    )
    def test_refuses(self, door, frames):
        assert door.attempt(frames=frames()) is Prompt.REFUSED
        assert door.history == SHUT and len(door.log("refused")) == 1

    def test_a_wait_holds_for_the_person_whose_photo_failed(self, door):
        for _ in range(3):
            door.attempt(f"{door.codes['ada']}#", hand(STRANGER))
        door.step(2)
        assert door.attempt(frames=hand(ADA)) is Prompt.WAIT
        assert door.history == SHUT

    def test_passers_by_are_not_logged_and_the_lamp_goes_out_again(self, door):
        before, shadow = logged(door.data_dir), empty_scene().copy()
        shadow[:, :200] //= 3
        door.camera.show([shadow] * 3)
        door.wait(10)
        assert [each.state for each in door.pin("outputs.lamp").states][-2:] == [True, False]
        assert logged(door.data_dir) == before

    def test_noise_and_a_change_of_daylight_do_not_wake_it(self, door):
        door.camera.show((empty_scene(shot) * (1 - shot / 20)).astype("u1") for shot in range(8))
        door.wait(2)
        assert len(door.pin("outputs.lamp").states) == 1

    def test_card_plus_code_still_works(self, door):
        assert door.attempt(f"{door.codes['cleo']}#", card=CARDS["cleo"]) is Prompt.GRANTED


def test_a_hand_alone_door_wakes_for_a_drawn_hand_and_lets_it_in_but_not_its_photo(gate):
    gate.enroll("ada", photos(ADA))
    with Simulation(gate.store.data_dir, wired(mode="hand-alone")) as door:
        door.wait(0.5)
        assert door.attempt(frames=cycle([photo(ADA, 2)])) is Prompt.REFUSED
        door.wait(5)
        assert door.attempt(frames=DrawnHand(ADA).film()) is Prompt.GRANTED
    reasons = [reason for event, _, reason in logged(gate.store.data_dir) if event in ATTEMPTS]
    assert reasons == ["not_live", None]


def test_the_demo_lets_in_a_drawn_hand_and_neither_a_stranger_nor_a_photo(tmp_path):
    lines = []
    show_door(tmp_path, Config(), lines.append)
    reasons = [reason for event, _, reason in logged(tmp_path) if event in ATTEMPTS]
    assert reasons == [None, "no_match", "not_live"]
    assert sum("released" in line for line in lines) == 2
