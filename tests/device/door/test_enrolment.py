"""Enrolment at the terminal."""

from itertools import cycle

import pytest

from palmgate.errors import EnrolmentError, InputError, UnknownPersonError
from palmgate_device.door.enrolling import SAMPLES, Request
from palmgate_device.door.view import Prompt, Stage
from support.door import ADA, NEWCOMER, STRANGER, hand, still, token, wired


def enrol(door, frames, name="dora", until=lambda progress: progress.over, **options):
    door.camera.show(frames)
    door.done(door.remote.enrol(Request(name, "admin", **options)))
    return follow(door, until)


def follow(door, until=lambda progress: progress.over):
    while not (until(door.status.enrolment) or door.status.enrolment.over):
        door.step(0.35)
    return door.status.enrolment


def test_both_hands_and_a_card_are_enrolled_with_consent_while_the_door_stays_shut(door):
    enrol(door, hand(NEWCOMER), hands=2, card=True, until=lambda progress: progress.hand == 2)
    door.wait(2)
    assert door.status.screen.prompt is Prompt.OTHER_HAND and door.status.enrolment.samples == 0
    door.camera.show(hand(STRANGER))
    follow(door, lambda progress: progress.stage is Stage.CARD)
    door.done(door.remote.card("0815"))
    assert door.status.enrolment.stage is Stage.DONE
    profile = door.office.people.show("dora")
    assert (profile.hands, profile.consent_by) == (2, "admin")
    assert door.office.records.people.named("dora").samples == 2 * SAMPLES
    assert door.history == [False]
    assert door.attempt(card="815", frames=hand(STRANGER)) is Prompt.GRANTED


def test_a_hand_alone_door_opens_for_a_new_hand_only_after_it_has_left(open_door):
    door = open_door(wired(mode="hand-alone"))
    assert enrol(door, hand(NEWCOMER)).stage is Stage.DONE
    door.wait(20)
    assert door.history == [False] and door.status.screen.prompt is Prompt.TAKE_HAND_AWAY
    door.camera.show()
    door.wait(3)
    assert door.attempt(frames=hand(NEWCOMER)) is Prompt.GRANTED


def test_a_code_does_not_open_the_door_while_its_hand_is_enrolled_again(door):
    enrol(door, hand(ADA), "ada", until=lambda progress: progress.samples)
    door.remote.press(f"{door.codes['ada']}#")
    assert follow(door).stage is Stage.DONE
    door.wait(3)
    assert door.history == [False]


@pytest.mark.parametrize(
    ("frames", "problem"),
    [
        (lambda: still(NEWCOMER), "only 1 of 5 samples"),
        (lambda: hand(ADA), "already enrolled as 'ada'"),
        (lambda: cycle(token([NEWCOMER, STRANGER][n // 4], n) for n in range(8)), "one hand"),
    ],
)
def test_a_failed_enrolment_stores_nothing_and_says_why(door, frames, problem):
    assert problem in enrol(door, frames()).problem
    door.step()
    assert door.office.records.people.find("dora") is None
    assert len(door.log("enrolment_failed")) == 1


def test_a_test_that_does_not_match_is_reported(door):
    enrol(door, hand(NEWCOMER), until=lambda progress: progress.stage is Stage.TESTING)
    door.camera.show(hand(STRANGER))
    assert "the test didn't match" in follow(door).problem


@pytest.mark.parametrize("stage", [Stage.SAMPLING, Stage.TESTING, Stage.CARD])
def test_someone_who_is_erased_meanwhile_stays_erased_and_unnamed(door, stage):
    enrol(door, hand(NEWCOMER), "cleo", lambda progress: progress.stage is stage, card=True)
    door.office.people.remove("cleo")
    door.remote.card("0815")
    assert follow(door).problem == "the person was erased meanwhile"
    door.step(10)
    assert door.office.records.people.find("cleo") is None
    assert "cleo" not in repr([door.status, door.office.records.store.rows("SELECT * FROM events")])


def test_one_enrolment_at_a_time_and_cancelling_frees_the_door(door):
    enrol(door, hand(NEWCOMER), until=lambda progress: progress.samples)
    with pytest.raises(EnrolmentError, match="under way"):
        door.done(door.remote.enrol(Request("eve", "admin")))
    door.done(door.remote.cancel_enrolment())
    assert door.status.enrolment.problem == "it was cancelled"
    assert door.enter("ada", ADA) is Prompt.GRANTED


@pytest.mark.parametrize(
    ("asked", "error"),
    [
        (Request(" ", "admin"), InputError),
        (Request("dora", "admin", hands=0), InputError),
        (Request("dora", "admin", hands=3), InputError),
        (Request("dora", "admin", hands=0, card=True), UnknownPersonError),
    ],
)
def test_a_bad_request_is_refused_at_once(door, asked, error):
    with pytest.raises(error):
        door.done(door.remote.enrol(asked))
    assert door.status.enrolment is None and not door.status.faults
