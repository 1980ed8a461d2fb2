"""Many attempts through a running terminal, while its camera, broker and disk fail in turn.

The terminal is a process of its own, with its camera and console processes, a real broker, the
real recogniser and a fake live camera on mock pins. To make an attempt cheap, liveness is off and
the camera shows one drawn hand throughout; a wrong hand is that hand with someone else's code.
PALMGATE_SOAK_ATTEMPTS sets the count.
"""

import os
import resource
import sqlite3
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import cycle
from pathlib import Path
from statistics import median

import httpx
import pytest

import palmgate
from palmgate.errors import PalmgateError
from palmgate.store.database import DATABASE_FILE
from palmgate_device.camera.fake import FakeCamera
from palmgate_device.console.accounts import Accounts
from palmgate_device.door.view import Part, Prompt
from palmgate_device.operations import Operations
from palmgate_device.records import Records
from support.broker import Broker
from support.console import log_in
from support.door_process import WIRING, Running
from support.ports import answers, free_ports
from support.shots import photo, photos
from support.waiting import PATIENCE_S, eventually

ATTEMPTS = int(os.environ.get("PALMGATE_SOAK_ATTEMPTS", "50000"))
FAULTS = ["unplug", "broker", "disk", "hang", "broker", "disk", "freeze", "broker", "disk"]
ROUNDS = len(FAULTS) * max(ATTEMPTS // 12_000, 1)
"""Each ends with one fault, and then with a look at the processes."""
MIX = [
    *("hand", "card", "wrong code", "card", "hand", "wrong hand", "card", "suspended", "card"),
    *("hand", "unknown code", "card", "hand", "card", "wrong code", "hand", "card", "hand"),
]
"""A grant follows each failure, so that the terminal never makes anyone wait."""
CARDS = {"cleo": "1001", "dan": "1002"}
PAGES = ["/", "/people", "/log", "/api/people", "/api/preview"]
MOST_GROWTH_MB, MOST_MORE_THREADS, MOST_MORE_FILES = 10, 2, 4


class Site:
    def __init__(self, terminal, data, camera, broker, office, codes):
        self.terminal, self.control, self.camera = terminal, terminal.control, camera
        self.broker, self.office, self.codes = broker, office, codes
        self.log = sqlite3.connect(data / DATABASE_FILE)
        self.expected, self._seen = Counter(), 0

    def answer(self):
        """The next attempt in the log."""
        query = """SELECT id, coalesce(reason, event) FROM events
            WHERE id > ? AND +event IN ('granted', 'refused') ORDER BY id LIMIT 1"""
        deadline = time.monotonic() + PATIENCE_S
        while not (row := self.log.execute(query, [self._seen]).fetchone()):
            assert time.monotonic() < deadline, self.control.status()
            time.sleep(0.002)
        self._seen, outcome = row
        return outcome

    def attempt(self, kind):
        if kind == "hand":
            self.control.press(f"{self.codes['ada']}#")
            outcomes = ["granted"]
        elif kind in ("wrong hand", "unknown code"):
            outcomes = self.try_in_vain(kind)
        else:
            name = "dan" if kind == "suspended" else "cleo"
            self.terminal.send(CARDS[name])
            self.until(lambda screen: screen.prompt is Prompt.ENTER_CODE)
            self.control.press(f"{'1' if kind == 'wrong code' else self.codes[name]}#")
            outcomes = ["granted" if kind == "card" else kind.replace(" ", "_")]
        outcome = self.answer()
        assert outcome in outcomes, (kind, outcome)
        self.expected[outcome] += 1

    def try_in_vain(self, kind):
        """Cut short after a frame or so, since the full refusal takes two seconds."""
        known = kind == "wrong hand"
        if known:
            self.codes["ben"] = self.office.people.issue_code("ben")  # That ends his wait.
        self.control.press(f"{self.codes['ben'] if known else 10**12 + self._seen}#")
        self.control.press("*")
        return ["no_match" if known else "unknown_credential", "cancelled"]

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition(self.control.status().screen):
            assert time.monotonic() < deadline, self.control.status()

    def suffer(self, fault):
        """Try the door and the exit button during a fault, and wait for its end."""
        part = {"broker": Part.MQTT, "disk": Part.STORE}.get(fault, Part.CAMERA)
        with self.broken(fault):
            releases = sum(self.terminal.writes)
            self.terminal.send("exit")
            eventually(lambda: sum(self.terminal.writes) > releases)
            self.expected["exit_requested"] += 1
            self.terminal.until(lambda status: part in status.faults)
            self.control.press(f"{self.codes['ada']}#")
            if fault == "disk":
                with pytest.raises(PalmgateError):
                    self.control.unlock("soak")
        outcome = self.answer()
        assert outcome == ("granted" if fault == "broker" else "fault"), (fault, outcome)
        self.expected[outcome] += 1
        self.terminal.until(lambda status: status.camera == "ready" and not status.faults)

    @contextmanager
    def broken(self, fault):
        pid, unlimited = self.terminal.process.pid, resource.RLIM_INFINITY
        if fault == "disk":
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, unlimited))
            yield
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        elif fault == "broker":
            self.broker.stop()
            yield
            self.broker.start()
        else:
            getattr(self.camera, fault)()
            yield
            self.camera.mend()

    def measure(self):
        """Megabytes, threads and open files of the terminal, its camera and its console."""
        sizes = {}
        for pid in self.terminal.family():
            folder = Path(f"/proc/{pid}")
            command = (folder / "cmdline").read_text()
            name = next((each for each in (".camera", ".console") if each in command), ".door")[1:]
            looks = []
            for _ in range(5):  # The least leaves out requests that are just passing through.
                pages = int((folder / "statm").read_text().split()[1])
                counts = [len(list((folder / each).iterdir())) for each in ("task", "fd")]
                looks.append([pages * resource.getpagesize() / 1e6, *counts])
                time.sleep(0.05)
            sizes[name] = [min(column) for column in zip(*looks, strict=True)]
        return sizes


@contextmanager
def browsing(port, data):
    """An administrator who asks for four pages a second. Gives the count of each status."""
    statuses, done = Counter(), threading.Event()

    def browse():
        for path in cycle(PAGES):
            if done.wait(0.25):
                return
            with suppress(httpx.TimeoutException):
                statuses[client.get(path).status_code] += 1

    eventually(lambda: answers(port))
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=30) as client:
        log_in(client, Accounts(data))
        (thread := threading.Thread(target=browse)).start()
        try:
            yield statuses
            assert thread.is_alive(), "the console stopped answering"
        finally:
            done.set()
            thread.join()


@pytest.fixture
def site(tmp_path):
    data, config, (port, screen_port) = tmp_path / "data", tmp_path / "door.toml", free_ports(2)
    with ExitStack() as held:
        gate = held.enter_context(palmgate.open(data))
        office = Operations(Records(gate.store), "soak")
        for seed, name in enumerate(("ada", "ben")):
            office.enroll(gate, name, photos(seed, 3))
        for name, card in CARDS.items():
            office.people.add(name)
            office.people.set_card(name, card)
            office.people.set_card_and_code(name, True)
        office.people.set_suspended("dan", True)
        codes = {name: office.people.issue_code(name) for name in ("ada", "ben", *CARDS)}
        (camera := FakeCamera(tmp_path / "camera")).show([photo(0, 3)])
        held.callback((broker := Broker(tmp_path)).stop)
        config.write_text(f"""
            console = {{port = {port}, screen_port = {screen_port}}}
            mqtt = {{host = "127.0.0.1", port = {broker.port}, tls = false, id = "soak"}}
            [door]
            liveness = false
            attempt_seconds = 60
            {WIRING}seconds = 0.1""")
        terminal = held.enter_context(Running.on_mock_pins(config, data, tmp_path / "camera"))
        terminal.until(lambda status: status.camera == "ready" and not status.faults)
        site = Site(terminal, data, camera, broker, office, codes)
        held.enter_context(closing(site.log))
        site.pages = held.enter_context(browsing(port, data))
        yield site


def test_soak(site):
    kinds, sizes, started = cycle(MIX), [], time.monotonic()
    for number, fault in zip(range(1, ROUNDS + 1), cycle(FAULTS), strict=False):
        while site.expected.total() - site.expected["exit_requested"] < ATTEMPTS * number / ROUNDS:
            site.attempt(next(kinds))
        site.attempt("hand")
        eventually(lambda: sum(site.terminal.writes) == releases(site.expected))
        site.suffer(fault)
        site.attempt("hand")
        sizes.append(site.measure())
        shown = "; ".join(f"{name} {mb:.0f} MB {t} {f}" for name, (mb, t, f) in sizes[-1].items())
        print(f"\n{time.monotonic() - started:5.0f} s, after {fault}: {shown}", end="", flush=True)

    site.terminal.until(lambda status: not status.unlocked)
    eventually(lambda: not site.terminal.writes[-1])
    query = """SELECT coalesce(reason, event), count(*) FROM events WHERE event IN
        ('granted', 'refused', 'exit_requested', 'unlocked_remotely') GROUP BY 1"""
    logged = Counter(dict(site.log.execute(query)))
    print(f"\nlog: {dict(logged)}\nreleases: {sum(site.terminal.writes)}, pages: {site.pages}")
    assert logged == site.expected
    assert sum(site.terminal.writes) == releases(logged)
    assert site.log.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert site.pages[200] and max(site.pages) < 300

    third = ROUNDS // 3  # The first third warms the caches up.
    for name in ("door", "camera", "console"):
        for column, most in enumerate((MOST_GROWTH_MB, MOST_MORE_THREADS, MOST_MORE_FILES)):
            values = [each[name][column] for each in sizes]
            assert median(values[-third:]) - median(values[third:-third]) <= most, (name, values)


def releases(outcomes):
    return outcomes["granted"] + outcomes["exit_requested"]
