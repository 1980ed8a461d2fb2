"""The terminal with liveness on, on real clips."""

import json
from itertools import chain, islice, repeat

import pytest

import palmgate
from palmgate.recording import Recording
from palmgate.store.database import Store
from palmgate_device.door.enrolling import Request
from palmgate_device.door.view import Prompt, Stage
from palmgate_device.operations import Operations
from palmgate_device.records import Records
from support import real_set
from support.door import Door, wired
from support.door_process import Running, answer

ENROLLED = {"a": "a/1.mp4", "b": "b/1.mp4", "k": "k/2"}


def frames(name, step=2):
    """At the simulated door's 15 frames a second."""
    recording = Recording.of(real_set("home-clips") / name)
    return (frame.image for frame in islice(recording.frames, 0, None, step))


@pytest.fixture
def site(tmp_path):
    with palmgate.open(data := tmp_path / "data") as gate:
        office = Operations(Records(gate.store), "test")
        for name, visit in ENROLLED.items():
            office.enroll(gate, name, real_set("home-clips") / visit)
        return data, {name: office.people.issue_code(name) for name in ENROLLED}


def test_run_admits_real_owners_and_refuses_real_strangers(site, tmp_path):
    (data, codes), config = site, tmp_path / "door.toml"

    def show(clip, seconds=60):
        config.write_text(f"""
            console.enabled = false
            door = {{ attempt_seconds = {seconds}, lock.seconds = 0.5 }}
            [capture]
            plugin = "files"
            loop = true
            path = {json.dumps(str(real_set("home-clips") / clip))}""")

    show("a/1.mp4")
    with Running.real(config, data) as terminal:
        terminal.until(lambda status: status.camera == "ready" and "liveness" in status.algorithms)
        for name, clip, seconds, reason in [
            ("a", "a/2.mp4", 60, None),
            ("a", "b/2.mp4", 60, "no_match"),
            ("b", "b/3.mp4", 60, None),
            ("b", "g/1.mp4", 60, "no_match"),
            ("k", "k/3", 3, "not_live"),
        ]:
            show(clip, seconds)
            terminal.control.reload("test")
            expected = ("refused" if reason else "granted", name, reason)
            assert answer(terminal, data, codes[name]) == expected
    assert terminal.lines.count("lock: released (simulated)\n") == 2


def test_a_fist_is_told_to_open_and_never_leads_to_a_wait(site):
    fist = next(frames("a/3.mp4"))[::2, ::2].copy()
    with Door(*site, wired(attempt_seconds=2)) as door:
        texts = set()
        door.on_step = lambda status: texts.add(status.screen.text)
        for _ in range(6):
            assert door.attempt(f"{door.codes['a']}#", repeat(fist)) is Prompt.REFUSED
        assert {"Open your hand", "Try again. Open your hand"} <= texts
        assert door.terminal.desk.last_entry().detail == "closed"
        assert door.log("refused") == [("refused", "a", "no_hand")] * 6
        assert door.attempt(f"{door.codes['a']}#", frames("a/2.mp4")) is Prompt.GRANTED


def test_an_open_hand_that_matched_is_asked_for_a_fist(site):
    with Door(*site, wired()) as door:
        prompts = []
        door.on_step = lambda status: prompts.append(status.screen.prompt)
        assert door.attempt(f"{door.codes['k']}#", frames("k/3", 1)) is Prompt.REFUSED
        assert Prompt.CLOSE_HAND in prompts and door.history == [False]


def test_a_webcam_enrols_at_the_door_and_knows_the_hand_in_another_room(tmp_path):
    Store(data := tmp_path / "data").close()
    with Door(data, {}, wired(liveness=False)) as door:
        there = list(frames("k/2", 1))
        door.camera.show(chain.from_iterable(repeat(there + there[::-1])))
        door.done(door.remote.enrol(Request("k", "admin")))
        door.wait(30, until=lambda status: status.enrolment.over)
        assert door.status.enrolment.stage is Stage.DONE
        code = door.office.people.issue_code("k")
        assert door.attempt(f"{code}#", frames("k/5", 1)) is Prompt.GRANTED
