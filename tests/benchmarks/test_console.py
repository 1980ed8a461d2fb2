"""The console's speed on a large site, and what open previews cost the door."""

import subprocess
import sys
import time
from itertools import islice
from statistics import median

import httpx
import pytest

import palmgate
from palmgate.config import Config, load_config
from palmgate.drawn import DrawnHand
from palmgate_device.console.accounts import Accounts
from palmgate_device.console.app import console_app
from palmgate_device.console.context import Console
from palmgate_device.console.demo.site import visited_terminal
from palmgate_device.console.demo.visitors import FRAMES_PER_SECOND, VisitorCamera
from palmgate_device.console.screen import screen_app
from palmgate_device.console.server import serving
from palmgate_device.control import Control
from palmgate_device.door.viewfinder import LINGER_S
from palmgate_device.operations import Operations
from palmgate_device.records import Records
from palmgate_device.records.vocabulary import Event
from support.console import log_in
from support.office import fill, logged, opened_office
from support.ports import answers, free_ports
from support.waiting import eventually

PAGE_MS = 100
PAGES = [
    *("/", "/enrol", "/schedules", "/settings", "/people", "/people/5000", "/people?page=200"),
    *("/people?search=on+99", "/people?search=nobody", "/people?group=Staff&page=200", "/log"),
    *("/log?before=100", "/log?person=Person+77", "/log?person=Person+77&event=alarm"),
    *("/log?event=attempt", "/log?event=admin", "/log?event=alarm", "/log?reason=holiday"),
    *("/log?event=granted&reason=no_match", "/log?since=2026-06-01&until=2026-06-02"),
    *("/log?since=2020-01-01&event=door", "/log?until=2026-03-10&event=attempt", "/api/people"),
]
ROUNDS, ATTEMPTS = 3, 4
VIEWERS = """
import http.client, sys, threading, time
def view():
    link = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
    while True:
        for path in ("/api/enrolment", "/api/preview"):
            link.request("GET", path, headers={"Cookie": f"palmgate={sys.argv[2]}"})
            if len(link.getresponse().read()) > 2_000:
                print(flush=True)
        time.sleep(0.15)
for _ in range(3):
    threading.Thread(target=view).start()
"""


def test_pages_with_ten_thousand_people_and_a_million_events(tmp_path):
    with opened_office(tmp_path) as office:
        fill(office, people=10_000, events=1_000_000)
    port, screen_port = free_ports(2)
    config = Config({"console": {"enabled": False, "port": port, "screen_port": screen_port}})
    console = Console(tmp_path, config)
    with (
        visited_terminal(tmp_path, config, VisitorCamera()),
        serving(console, console_app(console), screen_app(console)),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        log_in(client, console.accounts)
        times = {
            path: median(milliseconds(client.get, path) for _ in range(7))
            for path in ("/login", *PAGES)
        }
        erasing = milliseconds(client.delete, "/api/people/77")
    for path, taken in times.items():
        print(f"\n{path}: {taken:.1f} ms, {taken / times['/login']:.1f} log-in pages", end="")
    print(f"\nerasing a person: {erasing:.0f} ms")
    assert max(times.values()) < PAGE_MS


def milliseconds(request, path):
    started = time.perf_counter()
    request(path).raise_for_status()
    return 1000 * (time.perf_counter() - started)


class Replay(DrawnHand):
    """The same frames every time, drawn beforehand."""

    frames = ()

    def film(self, *_):
        return iter(self.frames)


class TimingCamera(VisitorCamera):
    """Adds up the time that the door loop spends on frames, which a camera's pace can hide."""

    busy_s, given_at, decided, looking = 0.0, None, False, False

    def follow(self, status):
        """The door loop calls it after each step."""
        if self.given_at:
            self.busy_s += time.perf_counter() - self.given_at
        self.given_at, looked = None, self.looking
        self.looking = status.screen.prompt in ("show_hand", "open_fingers", "close_fingers")
        self.decided |= looked and not self.looking
        super().follow(status)

    def read(self, limit_s):
        frame = super().read(limit_s)
        self.given_at = time.perf_counter()
        return frame

    def time_a_visit(self, hand):
        self.busy_s, self.decided = 0.0, False
        self.present(hand)


@pytest.fixture
def door(tmp_path):
    """The terminal, with the console in its own process. It gives a way to time one entry."""
    (port, screen_port), data, path = free_ports(2), tmp_path / "data", tmp_path / "site.toml"
    path.write_text(f"[console]\nport = {port}\nscreen_port = {screen_port}\n")
    hand, camera, control = DrawnHand(0), TimingCamera(), Control(data)
    Replay.frames = list(islice(hand.film(9, FRAMES_PER_SECOND), 200))
    with palmgate.open(data) as gate:
        office = Operations(Records(gate.store), "benchmark")
        office.enroll(gate, "Ada", [hand.photo(shot) for shot in range(5)])
        code = office.people.issue_code("Ada")

        def enter():
            eventually(lambda: control.status().screen.prompt == "ready")
            control.press(code)
            camera.time_a_visit(Replay(0))
            started = time.time()
            control.press("#")
            eventually(lambda: camera.decided)
            entry = logged(office)[-1]
            assert entry.event is Event.GRANTED
            return entry.at - started, camera.busy_s

        with visited_terminal(data, load_config(path), camera):
            eventually(lambda: answers(port))
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
                cookie = log_in(client, Accounts(data)).cookies["palmgate"]
            yield enter, [sys.executable, "-c", VIEWERS, str(port), cookie]


def test_decisions_with_three_previews_open(door):
    enter, viewers = door
    enter()
    alone, watched, frames = [], [], 0
    for _ in range(ROUNDS):
        alone += [enter() for _ in range(ATTEMPTS)]
        with subprocess.Popen(viewers, stdout=subprocess.PIPE) as process:
            try:
                process.stdout.readline()
                watched += [enter() for _ in range(ATTEMPTS)]
            finally:
                process.kill()
            frames += len(process.stdout.read())
        time.sleep(LINGER_S)
    assert frames > 10 * len(watched)
    ratios = []
    for index, what in enumerate(("from code to grant", "of which the door loop was busy")):
        before, after = (median(each[index] for each in runs) for runs in (alone, watched))
        ratios.append(after / before)
        print(f"\n{what}: {1000 * before:.0f} ms, and {ratios[-1]:.2f} times that with previews")
    assert max(ratios) <= 1.2
