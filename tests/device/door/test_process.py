"""The terminal as a process: `palmgate run`, its commands, signals and systemd."""

import json
import resource
import signal
import socket
import sqlite3
import sys
import threading
from contextlib import closing

import cv2
import pytest
from gpiozero.pins.mock import MockFactory

import palmgate
from palmgate.config import Config
from palmgate.drawn import DrawnHand
from palmgate.errors import ConfigError, PalmgateError, StoreError
from palmgate.store.database import DATABASE_FILE, Store
from palmgate_device.control.wire import address
from palmgate_device.door import companion
from palmgate_device.door.service import Parts, Service
from palmgate_device.door.simulation import WIRING as MOCK_WIRING
from palmgate_device.door.view import Part
from palmgate_device.hardware.relock import relock
from palmgate_device.operations import Operations
from palmgate_device.records import Records
from palmgate_device.records.vocabulary import Event
from support import real_hands
from support.door import logged
from support.door_process import LOCK_PIN, WIRING, Running, answer
from support.shots import run_palmgate
from support.waiting import PATIENCE_S, eventually

NO_CONSOLE = "[console]\nenabled = false\n"
ENROLLED, STRANGERS = 4, 3


def recording(config, paths):
    config.write_text(f"""{NO_CONSOLE}
        [door]
        liveness = false  # The recordings are still photos.
        attempt_seconds = 60
        lock.seconds = 0.5
        [capture]
        plugin = "files"
        loop = true
        path = {json.dumps(list(map(str, paths)))}""")


def test_run_admits_the_enrolled_and_refuses_strangers_on_recorded_hands(tmp_path):
    hands = list(real_hands("casia-hand", ENROLLED + STRANGERS).values())
    data, config, codes = tmp_path / "data", tmp_path / "door.toml", []
    with palmgate.open(data) as gate:
        office = Operations(Records(gate.store), "test")
        for number, hand in enumerate(hands[:ENROLLED]):
            office.enroll(gate, f"person {number}", hand["enroll"])
            codes.append(office.people.issue_code(f"person {number}"))
    recording(config, hands[0]["probe"])
    with Running.real(config, data) as terminal:
        terminal.until(lambda status: status.camera == "ready")
        for number, hand in enumerate(hands):
            recording(config, hand["probe"])
            terminal.control.reload("test")
            name = f"person {number % ENROLLED}"
            expected = (
                ("granted", name, None) if number < ENROLLED else ("refused", name, "no_match")
            )
            assert answer(terminal, data, codes[number % ENROLLED]) == expected
    assert terminal.lines.count("lock: released (simulated)\n") == ENROLLED


def test_enrolment_entry_and_the_other_commands_on_a_running_terminal(tmp_path):
    data, config = tmp_path / ("long" * 30), tmp_path / "door.toml"
    for shot in range(6):
        cv2.imwrite(str(tmp_path / f"{shot}.jpg"), DrawnHand(1).photo(shot))
    recording(config, [tmp_path])

    def command(*words):
        return run_palmgate("--data-dir", data, *words)

    assert "palmgate run" in command("status").stderr
    with Running.real(config, data) as terminal:
        terminal.until(lambda status: status.camera == "ready")
        assert "--consent" in command("enroll-at-door", "ada").stderr
        enrolled = command("enroll-at-door", "ada", "--consent")
        assert enrolled.returncode == 0, enrolled.stderr
        assert "lock: released (simulated)\n" not in terminal.lines
        assert answer(terminal, data, enrolled.stdout.split()[-1]) == ("granted", "ada", None)
        assert eventually(terminal.control.preview).jpeg.startswith(b"\xff\xd8")
        assert "running on" in command("run").stderr
        assert command("trust-clock").returncode == 0
        assert json.loads(command("status", "--json").stdout)["clock_source"] == "administrator"
        config.write_text("[door")
        rejected = command("reload")
        assert rejected.returncode == 2 and "last good config stays" in rejected.stderr
        assert command("unlock").returncode == 0
        for request in (b"[]\n", b"\xff\n", b'{"command": "unlock"}\n', b"[" * 8192):
            with socket.socket(socket.AF_UNIX) as link, address(data) as where:
                link.connect(where)
                link.sendall(request)
                assert json.loads(link.makefile().readline())["kind"] == "InputError"
    assert terminal.process.returncode == 0
    assert any("The lock is simulated" in line for line in terminal.lines)
    assert [event for event, *_ in logged(data)][-2:] == ["unlocked_remotely", "stopped"]


def test_recorded_images_never_open_a_real_lock(tmp_path):
    recorded = {"door": MOCK_WIRING, "capture": {"plugin": "files", "path": str(tmp_path)}}
    with pytest.raises(ConfigError, match="recorded images never open"):
        Service(tmp_path, lambda: Config(recorded), Parts(pins=lambda _: MockFactory()))


@pytest.fixture
def wired(tmp_path):
    """Starts a terminal on mock pins, with a release that only a stop can end in time."""
    (tmp_path / "door.toml").write_text(f"{NO_CONSOLE}{WIRING}seconds = 60\n")
    paths = [tmp_path / name for name in ("door.toml", "data", "camera")]
    return lambda **environment: Running.on_mock_pins(*paths, **environment)


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGTERM, 0), (signal.SIGABRT, 2)])
def test_a_stop_locks_at_once_though_the_door_loop_waits_on_the_store(wired, tmp_path, stop, code):
    with wired() as terminal:
        terminal.until(lambda status: status.camera == "ready")
        with closing(
            sqlite3.connect(tmp_path / "data" / DATABASE_FILE, timeout=PATIENCE_S)
        ) as other:
            other.execute("BEGIN IMMEDIATE")
            terminal.send("exit")
            eventually(lambda: terminal.writes == [False, True])
            terminal.process.send_signal(stop)
            eventually(lambda: terminal.writes == [False, True, False])
        assert terminal.ended() == code
    assert terminal.writes == [False, True, False]


def test_after_a_kill_and_with_a_broken_config_it_relocks_and_lets_people_out(wired, tmp_path):
    with wired() as terminal:
        terminal.until(lambda status: status.camera == "ready")
        terminal.control.unlock("test")
        terminal.process.kill()
    assert terminal.writes == [False, True]
    (tmp_path / "door.toml").write_text("[door.lock\npin = 18")
    pin = (pins := MockFactory()).pin(LOCK_PIN)
    pin.output_with_state(True)
    assert relock(tmp_path / "data", lambda _: pins) == LOCK_PIN and not pin.state
    with wired() as terminal:
        assert "not valid TOML" in terminal.until(lambda _: True).faults[Part.CONFIG]
        terminal.send("exit")
        eventually(lambda: terminal.writes == [False, True])
        (tmp_path / "door.toml").write_text(NO_CONSOLE + WIRING)
        terminal.process.send_signal(signal.SIGHUP)
        terminal.until(lambda status: status.camera == "ready" and not status.faults)
    assert terminal.writes == [False, True, False]


def started(data_dir, **door):
    """A terminal that has taken its first step on mock pins, and is stopped again."""
    config = Config({"door": {**MOCK_WIRING, **door}})
    service = Service(data_dir, lambda: config, Parts(lambda _: MockFactory(), lambda *_: None))
    service.terminal.desk.maintain(load=False)
    service.terminal.desk.close()
    service._held.close()
    return service.terminal.status()


def test_a_slip_in_the_config_does_not_cut_the_log_down_to_the_default_limits(tmp_path):
    with closing(Store(tmp_path)) as store:
        Records(store).log.record(Event.FORCED_OPEN)
        store.rows("UPDATE events SET odometer = odometer - 400 * 86400")
    assert Part.CONFIG not in started(tmp_path, log={"days": 3650}).faults
    assert "door.nmae" in started(tmp_path, log={"days": 3650}, nmae="Front").faults[Part.CONFIG]
    assert ("forced_open", None, None) in logged(tmp_path)


def test_any_error_in_reading_the_config_leaves_the_exit_button_working(tmp_path):
    started(tmp_path)
    status = started(tmp_path, keypad="~no-such-user/keypad")
    assert "only the exit button works" in status.faults[Part.CONFIG]
    assert not status.simulated_lock


def test_a_data_directory_that_cannot_be_read_does_not_keep_the_terminal_from_starting(tmp_path):
    (tmp_path / "data").touch()
    assert {Part.STORE, Part.WIRING} <= started(tmp_path / "data").faults.keys()


def test_relock_loads_neither_the_config_nor_the_recogniser(tmp_path):
    arguments = ["--config", tmp_path / "missing.toml", "--data-dir", tmp_path, "relock"]
    done = run_palmgate(*arguments, PYTHONPROFILEIMPORTTIME=1)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "typer" in loaded
    assert not loaded & {"numpy", "cv2", "sqlite3", "palmgate.config"}


def test_a_disk_that_takes_no_more_denies_until_it_does_and_a_restore_pauses(wired):
    with wired() as terminal:
        terminal.until(lambda status: status.camera == "ready")
        pid, unlimited = terminal.process.pid, resource.RLIM_INFINITY
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, unlimited))
        with pytest.raises(StoreError):
            terminal.control.unlock("test")
        terminal.until(lambda status: Part.STORE in status.faults)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        terminal.until(lambda status: not status.faults)
        with terminal.control.paused(), pytest.raises(PalmgateError):
            terminal.control.unlock("test")
        terminal.until(lambda status: not status.paused and status.screen.prompt == "ready")
        assert terminal.writes == [False]


def test_the_watchdog_is_fed_by_the_door_loop_and_by_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A socket's address must be short.
    monkeypatch.setenv("NOTIFY_SOCKET", "notify")
    monkeypatch.setattr("palmgate_device.door.service.TEND_S", 0.01)
    service = Service(tmp_path / "data", lambda: Config({"console": {"enabled": False}}))
    stuck, freed = threading.Event(), threading.Event()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("notify")

        def hear(word, limit_s=PATIENCE_S):
            systemd.settimeout(limit_s)
            while word not in systemd.recv(4096):
                pass

        (thread := threading.Thread(target=service.run)).start()
        try:
            hear(b"READY=1")
            hear(b"WATCHDOG=1")
            service.terminal.mailbox.post(lambda: (stuck.set(), freed.wait()))
            assert stuck.wait(PATIENCE_S)
            with pytest.raises(BlockingIOError):
                hear(b"what was sent before", 0)
            with pytest.raises(TimeoutError):
                hear(b"WATCHDOG=1", 1)
            freed.set()
            hear(b"WATCHDOG=1")
        finally:
            freed.set()
            service.stopping = True
            thread.join()


def test_a_console_that_ends_is_reported_and_started_again(tmp_path, monkeypatch):
    monkeypatch.setattr(companion, "FIRST_RETRY_S", 0.01)
    starts = tmp_path / "starts"
    starts.touch()
    script = f"open({str(starts)!r}, 'a').write('x'); exit(3)"
    console = companion.Companion([sys.executable, "-I", "-c", script])
    eventually(lambda: console.tend() or len(starts.read_text()) >= 2)
    console.stop()
    assert "status 3" in console.problem
