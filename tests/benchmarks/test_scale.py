"""Every command, API call and page on the records, with a million events and more and more people.

Each time is printed beside its ratio to the time with 10 people. These people have no samples;
test_recognition.py times the work on hands.
"""

import subprocess
import sys
from collections import defaultdict
from statistics import median
from time import perf_counter

import httpx

from palmgate.config import Config
from palmgate_device.console.app import console_app
from palmgate_device.console.context import Console
from palmgate_device.console.demo.site import visited_terminal
from palmgate_device.console.demo.visitors import VisitorCamera
from palmgate_device.console.screen import screen_app
from palmgate_device.console.server import serving
from support.console import log_in
from support.office import PASSPHRASE, fill, opened_office
from support.ports import free_ports

SIZES = (10, 1000, 10_000)
COMMANDS = [
    *("--help", "plugins", "status", "unlock", "trust-clock", "people", "people --json"),
    *("people list 7", "people add new", "people show new", "people suspend new"),
    *("people resume new", "people groups new Staff", "people validity new --until 2030-01-01"),
    *("people code new", "people card new 4711", "people card-and-code new on"),
    *("people panel new 1 2", "people consent new", "people export new", "people remove new"),
    *("people import roster.csv", "schedules", "groups", "holidays", "holidays add 2030-01-01"),
    *("log", "log --event refused --since 2026-06-01", "log --csv log.csv", "console list"),
    *("backup door.backup", "restore door.backup --yes"),
]
READS = [
    *("/", "/enrol", "/people", "/people/new", "/people/import", "/people/5", "/people/5/enrol"),
    *("/schedules", "/log", "/settings", "/api/status", "/api/people", "/api/people/5"),
    *("/api/schedules", "/api/groups", "/api/holidays", "/api/log", "/api/enrolment"),
]
WRITES = [
    ("POST", "/unlock", None),
    ("POST", "/clock/trust", None),
    ("POST", "/people", {"name": "another"}),
    ("PATCH", "/people/5", {"suspended": True}),
    ("POST", "/people/5/code", None),
    ("PUT", "/people/5/card", {"number": "4712"}),
    ("PUT", "/people/5/panel", {"facility": 1, "number": 3}),
    ("POST", "/people/5/export", None),
    *(("DELETE", f"/people/5{part}", None) for part in ("/code", "/card", "/panel", "/hands", "")),
    ("PUT", "/schedules", {"name": "Nights", "hours": "daily 22:00-06:00"}),
    ("PUT", "/groups", {"name": "Guards", "schedule": "Nights"}),
    ("POST", "/holidays", {"first": "2031-01-01"}),
    ("DELETE", "/groups?name=Guards", None),
    ("DELETE", "/schedules?name=Nights", None),
    ("DELETE", "/holidays?first=2031-01-01", None),
    ("POST", "/backup", {"passphrase": PASSPHRASE}),
]


def milliseconds(work, *arguments, **options):
    started = perf_counter()
    work(*arguments, **options)
    return 1000 * (perf_counter() - started)


def measure(folder, people):
    data, (port, screen_port) = folder / "data", free_ports(2)
    with opened_office(data) as office:
        fill(office, people, events=1_000_000)
    rows = "".join(f"Person {number},2031-01-01\n" for number in range(1, people + 1))
    (folder / "roster.csv").write_text(f"name,valid until\n{rows}")
    config = Config({"console": {"enabled": False, "port": port, "screen_port": screen_port}})
    console = Console(data, config)

    def ask(method, path, body=None):
        client.request(method, path, json=body).raise_for_status()

    def run(command):
        words = [sys.executable, "-m", "palmgate_device", "--data-dir", data, *command.split()]
        subprocess.run(
            words, input=PASSPHRASE.encode(), cwd=folder, capture_output=True, check=True
        )

    with (
        visited_terminal(data, config, VisitorCamera()),
        serving(console, console_app(console), screen_app(console)),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=300) as client,
    ):
        log_in(client, console.accounts)
        for path in READS:
            yield f"GET {path}", median(milliseconds(ask, "GET", path) for _ in range(5))
        for method, path, body in WRITES:
            yield f"{method} /api{path}", milliseconds(ask, method, f"/api{path}", body)
        for command in COMMANDS:
            yield f"palmgate {command}", milliseconds(run, command)


def test_nothing_grows_faster_than_the_number_of_people(tmp_path_factory):
    times = defaultdict(list)
    for people in SIZES:
        for work, time in measure(tmp_path_factory.mktemp("site"), people):
            times[work].append(time)
    print(f"\n{'People':<52}", *(f"{size:>18,}" for size in SIZES))
    for work, row in times.items():
        print(f"{work:<52}", *(f"{time:>8,.0f} ms {time / row[0]:5.1f}x" for time in row))
    assert [work for work, (_, some, many) in times.items() if many > 15 * some + 100] == []
