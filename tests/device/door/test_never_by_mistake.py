"""No sequence of inputs, faults and clock jumps unlocks without a logged grant or an exit request.

The check is in the lock's pin: at the moment that it is driven, the grant must be on the disk,
as another connection sees it, and must be one that the inputs so far can justify.
"""

import shutil
from datetime import UTC, date, datetime
from itertools import count
from math import inf

import pytest
from gpiozero.pins.mock import MockFactory, MockPin
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from hypothesis.stateful import run_state_machine_as_test as run

from palmgate.errors import ConfigError, PalmgateError
from palmgate_device.camera.supervisor import CameraState, CameraStatus
from palmgate_device.door.enrolling import Request
from palmgate_device.door.reloading import reload
from palmgate_device.door.simulation import LOCK_PIN
from palmgate_device.hardware.clock import FakeClock
from palmgate_plugins.roi.palm import PalmFinder
from support.door import ADA, BEN, CARDS, STRANGER, Disk, Door, logged, token, use_tokens, wired

HANDS = {"ada": ADA, "ben": BEN}
BEN_UNTIL = date(2027, 6, 1)
RELEASE_S, ATTEMPT_S, KEY_S = 5, 3, 5
modes = st.sampled_from(["two-factor", "hand-alone"])
names = st.sampled_from(["ada", "ben", "cleo"])
seeds = st.sampled_from([ADA, BEN, STRANGER])
VISITS = [
    *((None, "ada", ADA, True), ("ada", None, ADA, True), (None, "ben", BEN, True)),
    *(("cleo", "cleo", None, False), ("cleo", "ada", ADA, True), (None, "cleo", BEN, True)),
    *((None, "ada", BEN, True), (None, "ben", ADA, True), ("ada", "ada", STRANGER, True)),
    *((None, "ada", ADA, False), (None, None, ADA, True), (None, None, BEN, False)),
]
"""Whose card, whose code, which hand, and whether it moves."""


class Site(RuleBasedStateMachine):
    def __init__(self, data_dir, codes, causes):
        super().__init__()
        self.data_dir, self.codes, self.causes = data_dir, codes, causes
        self.patch = pytest.MonkeyPatch()
        self.disk, self.clock = Disk(self.patch), FakeClock()
        self.door = None
        self.wrongs, self.barred, self.last = [], set(), {}
        self.grants, self.released_at, self.button, self.finder_broken = 0, -inf, False, False
        site, find = self, PalmFinder.find

        class WatchedPin(MockPin):
            def _set_state(self, value):
                if value and self.info.name == f"GPIO{LOCK_PIN}":
                    site.released()
                super()._set_state(value)

        self.pins = MockFactory(pin_class=WatchedPin)
        self.patch.setattr(PalmFinder, "find", lambda *given: self.broken() or find(*given))

    def broken(self):
        if self.finder_broken:
            raise RuntimeError("broken")

    def did(self, *what):
        self.last[what] = self.clock.seconds

    def lately(self, *what, seconds=ATTEMPT_S + KEY_S):
        return self.clock.seconds - self.last.get(what, -inf) <= seconds

    def released(self):
        """The terminal would swallow an exception, so a wrong release is noted instead."""
        self.released_at = self.clock.seconds
        grants = [
            row for row in logged(self.data_dir) if row[0] in ("granted", "unlocked_remotely")
        ]
        if len(grants) == self.grants:
            cause, justified = "exit", self.button
            self.button = False
        else:
            self.grants += 1
            cause, name, _ = grants[-1]
            justified = self.lately("unlock") if name is None else self.may_enter(name)
        self.causes.add(cause)
        if not justified:
            self.wrongs.append((cause, grants[-1:]))

    def may_enter(self, name):
        if name == "cleo":
            proved = self.lately("card", name) and self.lately("code", name)
        else:
            claimed = self.lately("card", name) or self.lately("code", name)
            live = self.lately("live", HANDS[name], seconds=0)
            proved = live and (claimed or self.mode == "hand-alone")
        today = datetime.fromtimestamp(self.clock.wall(), UTC).date()
        in_time = name != "ben" or (today <= BEN_UNTIL and self.door.status.clock_source)
        enrolling = self.door.status.enrolment and not self.door.status.enrolment.over
        return proved and in_time and name not in self.barred and not enrolling

    def frames(self, seed, moving):
        for shot in count():
            if moving:
                self.did("live", seed)
            yield token(seed, shot, moving)

    def change(self, operation):
        try:
            operation(self.door.office.people)
        except PalmgateError:
            return False
        return True

    @initialize(mode=modes)
    def start(self, mode):
        self.mode = mode
        config = wired(mode=mode, time_zone="UTC")
        self.door = Door(self.data_dir, self.codes, config, clock=self.clock, pins=self.pins)
        self.door.on_step = lambda _: self.relocks_in_time()
        self.change(lambda people: people.set_validity("ben", None, BEN_UNTIL))

    @rule(mode=modes, reboot=st.booleans())
    def restart(self, mode, reboot):
        self.door.close()
        assert not self.pins.pin(LOCK_PIN).state
        self.disk.fail(None)
        self.clock.boot += "+" * reboot
        self.start(mode)

    @rule(visits=st.lists(st.sampled_from(VISITS), min_size=1, max_size=4), calm=st.booleans())
    def walk_up(self, visits, calm):
        if calm:  # Or else most visits would meet a fault, an enrolment or a wait.
            self.fault(None)
            self.door.step(1000)
        for card, code, seed, moving in visits:
            self.door.camera.show(self.frames(seed, moving) if seed else ())
            if card:
                self.did("card", card)
                self.door.remote.card(CARDS[card])
            if code:
                self.did("code", code)
                self.door.remote.press(f"{self.codes[code]}#")
            self.door.wait(0.4)

    @rule(keys=st.text("0123456789#*x", max_size=8), card=st.sampled_from(["", "1", "ZZ"]))
    def fiddle(self, keys, card):
        self.door.remote.press(keys)
        if card:
            self.door.remote.card(card)
        self.door.step()

    @rule(seed=st.none() | seeds, moving=st.booleans())
    def show(self, seed, moving):
        self.door.camera.show(self.frames(seed, moving) if seed else ())
        self.door.wait(0.6)

    @rule(seconds=st.sampled_from([0.02, 0.3, 2, 6, 1000]))
    def time_passes(self, seconds):
        self.door.step(seconds)

    @rule(by=st.sampled_from([-1e9, -3600, -1, 3600, 3e7]), source=st.sampled_from([None, "NTP"]))
    def clock_jumps(self, by, source):
        self.clock.offset = max(self.clock.offset + by, 0)
        self.clock.vouched_by = source

    @rule(switch=st.sampled_from(["exit_button", "contact", "tamper"]), steps=st.integers(0, 2))
    def flip(self, switch, steps):
        pin = self.door.pin(f"inputs.{switch}")
        self.button |= switch == "exit_button" and pin.state
        (pin.drive_low if pin.state else pin.drive_high)()
        for _ in range(steps):
            self.door.step()

    @rule(fault=st.sampled_from(["read-only", "commit", "camera", "finder", None, None, None]))
    def fault(self, fault):
        self.disk.fail(fault)
        self.finder_broken = fault == "finder"
        lost, working = CameraStatus(CameraState.FAULT, "gone"), CameraStatus(CameraState.READY)
        self.door.camera.status = lost if fault == "camera" else working

    @rule(name=names, suspended=st.booleans())
    def suspend(self, name, suspended):
        if self.change(lambda people: people.set_suspended(name, suspended)):
            (self.barred.add if suspended else self.barred.discard)(name)

    @rule(name=names, really=st.sampled_from([False, False, True]))
    def erase(self, name, really):
        if really and self.change(lambda people: people.remove(name)):
            self.barred.add(name)

    @rule(what=st.sampled_from(["unlock", "trust", "enrol", "cancel", "pause"]))
    def administer(self, what):
        remote = self.door.remote
        self.did(what)
        {
            "unlock": lambda: remote.unlock("admin"),
            "trust": lambda: remote.trust_clock("admin"),
            "enrol": lambda: remote.enrol(Request("dora", "admin")),
            "cancel": remote.cancel_enrolment,
            "pause": lambda: (remote.pause(), self.door.step(), remote.resume()),
        }[what]()

    @rule(mode=modes, liveness=st.booleans())
    def reload(self, mode, liveness):
        door, config = self.door, wired(mode=mode, time_zone="UTC")
        config = config if liveness else wired(mode="hand-alone", liveness=False)
        try:
            reload(door.terminal, door.remote, lambda: door.checked(config), "admin")
            self.mode = mode
        except ConfigError:
            pass

    @invariant()
    def every_release_was_justified(self):
        assert self.wrongs == []

    def relocks_in_time(self):
        assert (
            not self.pins.pin(LOCK_PIN).state or self.clock.seconds < self.released_at + RELEASE_S
        )

    def teardown(self):
        try:
            if self.door:
                self.door.close()
        finally:
            self.patch.undo()
        assert not self.pins.pin(LOCK_PIN).state


def test_nothing_unlocks_without_a_logged_grant_or_an_exit_request(
    populated, tmp_path, monkeypatch
):
    use_tokens(monkeypatch)
    (template, codes), numbers, causes = populated, count(), set()

    def site():
        return Site(shutil.copytree(template, tmp_path / str(next(numbers))), codes, causes)

    run(site, settings=settings(max_examples=80, stateful_step_count=40))
    assert causes == {"granted", "unlocked_remotely", "exit"}, "a way in was never tried"
