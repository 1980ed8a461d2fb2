"""Kills terminals in mid-work, and checks the database after each. Run it as a program.

Each is forked from this process, which has no threads and has loaded everything already.
"""

import json
import os
import random
import signal
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

import cv2
import pytest
from gpiozero.pins.mock import MockFactory, MockPin

from palmgate.config import Config
from palmgate.gate import Gate
from palmgate_device.door.enrolling import SAMPLE_SPACING_S, SAMPLES, Request
from palmgate_device.door.simulation import LOCK_PIN
from palmgate_device.door.view import Stage
from palmgate_device.records import Records
from support.door import (
    ADA,
    BEN,
    NEWCOMER,
    SHOTS,
    Door,
    crop,
    hand,
    logged,
    populate,
    use_tokens,
    wired,
)


def work(data_dir, codes, enrols, tell):
    """Enrol or enter until killed, and tell each thing that someone could have seen done."""

    class TellingPin(MockPin):
        def _set_state(self, value):
            if value and self.info.name == f"GPIO{LOCK_PIN}":
                tell("unlocked")
            super()._set_state(value)

    door = Door(data_dir, codes, wired(), pins=MockFactory(pin_class=TellingPin))
    if enrols:
        door.camera.show(hand(NEWCOMER))
        door.done(door.remote.enrol(Request("dora", "test")))
        while door.status.enrolment.samples < SAMPLES - 1:
            door.step(SAMPLE_SPACING_S * 0.6)
        tell("enrolling")
        while door.status.enrolment.stage is Stage.SAMPLING:
            door.step(SAMPLE_SPACING_S * 0.6)
        assert door.status.enrolment.stage is not Stage.FAILED, door.status.enrolment
        tell("enrolled")
        door.remote.cancel_enrolment()
    while True:
        tell("entering")
        door.enter("ada", ADA)


def killed(data_dir, codes, enrols, delay_s):
    """What the terminal had told when it was killed."""
    ours, theirs = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            work(data_dir, codes, enrols, lambda word: os.write(theirs, f"{word}\n".encode()))
        except BaseException:
            traceback.print_exc()
        os._exit(1)
    os.close(theirs)
    with os.fdopen(ours) as told:
        first = told.readline()
        time.sleep(delay_s)
        os.kill(pid, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -signal.SIGKILL
        return (first + told.read()).split()


def check(data_dir, told, before):
    """Nothing acknowledged is missing, and nothing is there by half. Gives the log."""
    log = logged(data_dir)
    assert log[: len(before)] == before
    new = Counter(event for event, _, _ in log[len(before) :])
    assert new["granted"] - told.count("unlocked") in (0, 1)
    with Gate(data_dir, Config()) as gate:
        assert gate.store.rows("PRAGMA integrity_check") == [("ok",)]
        assert gate.store.rows("PRAGMA foreign_key_check") == []
        samples, dora = gate.recogniser.samples, gate.people.find("dora")
        assert len(samples.features(samples.index())) == 4 + SAMPLES * bool(dora)
        assert new["enrolled"] == bool(dora) >= ("enrolled" in told)
        if dora:
            assert Records(gate.store).profiles.with_id(dora.id).consent_at
            for sample in samples.index(dora.id).samples.tolist():
                assert samples.crop(sample, dora.id).image.any()
            gate.remove("dora")
    return logged(data_dir)


def main(data_dir, kills):
    cv2.setNumThreads(0)
    use_tokens(pytest.MonkeyPatch())
    codes, chance, tally = populate(data_dir), random.Random(0), Counter()
    for seed in (ADA, BEN, NEWCOMER):
        for shot in range(SHOTS):
            crop(seed, shot)
    Door(data_dir, codes, wired()).close()
    log, reach_s = logged(data_dir), {True: 0.05, False: 0.05}
    for number in range(kills):
        enrols = number % 2 == 0
        told = killed(data_dir, codes, enrols, chance.uniform(0, reach_s[enrols]))
        acknowledged = ("enrolled" if enrols else "unlocked") in told
        # The delays follow the machine's speed, so that half of the kills come before the answer.
        reach_s[enrols] *= 0.9 if acknowledged else 1.1
        log = check(data_dir, told, log)
        tally[f"{'after' if acknowledged else 'during'} {'enrolment' if enrols else 'entry'}"] += 1
    print(json.dumps(tally))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
