"""A terminal in a process of its own, as `run` starts it, but on mock pins and a fake camera.

It prints each write to the lock's pin. Each line of its input is a card, or "exit" for the button.
"""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from gpiozero.pins.mock import MockFactory, MockPin

from palmgate_device.control import Control, NotRunningError
from support.door import logged
from support.waiting import PATIENCE_S, eventually

LOCK_PIN, EXIT_PIN = 17, 27
WIRING = f"""
[door.inputs]
exit_button = {EXIT_PIN}
[door.lock]
pin = {LOCK_PIN}
unlock_level = "high"
"""


class Running:
    """A terminal's process, with what it has printed."""

    def __init__(self, command, data_dir, **environment):
        self.control, self.lines = Control(data_dir), []
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])} | environment
        self.process = subprocess.Popen(
            [sys.executable, "-m", *map(str, command)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment,
        )
        self._reader = threading.Thread(target=lambda: self.lines.extend(self.process.stdout))
        self._reader.start()

    @classmethod
    def real(cls, config, data_dir, **environment):
        """`palmgate run` itself."""
        options = ["--data-dir", data_dir, *(["--config", config] if config else [])]
        return cls(["palmgate_device", *options, "run"], data_dir, **environment)

    @classmethod
    def on_mock_pins(cls, config, data_dir, camera, **environment):
        return cls(["support.door_process", config, data_dir, camera], data_dir, **environment)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.ended()
        finally:
            self.process.kill()
            self.process.stdin.close()

    def ended(self):
        code = self.process.wait(PATIENCE_S)
        self._reader.join(PATIENCE_S)
        return code

    def until(self, condition):
        """The first status that meets the condition."""

        def met():
            assert self.process.poll() is None, "the terminal has ended"
            try:
                status = self.control.status()
            except NotRunningError:
                return None
            return condition(status) and status

        return eventually(met)

    def send(self, line):
        print(line, file=self.process.stdin, flush=True)

    @property
    def writes(self):
        return [line == "PIN 1\n" for line in list(self.lines) if line.startswith("PIN ")]

    def family(self):
        """The ids of the process and of its children."""
        tasks = Path(f"/proc/{self.process.pid}/task")
        children = (pid for path in tasks.glob("*/children") for pid in path.read_text().split())
        return [self.process.pid, *map(int, children)]


def answer(terminal, data, code):
    def attempts():
        return [entry for entry in logged(data) if entry[0] in ("granted", "refused")]

    before = len(attempts())
    terminal.until(lambda status: status.camera == "ready")
    terminal.control.press(f"{code}#")
    (entry,) = eventually(lambda: attempts()[before:])
    terminal.until(lambda status: not status.unlocked)
    return entry


class _TellingPin(MockPin):
    def _set_state(self, value):
        super()._set_state(value)
        self.clear_states()
        if self.info.name == f"GPIO{LOCK_PIN}":
            os.write(1, b"PIN %d\n" % value)


def _main(config, data_dir, camera):
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from palmgate.config import load_config
    from palmgate_device.camera.fake import FakeCamera
    from palmgate_device.camera.supervisor import Camera
    from palmgate_device.cli.run import serve
    from palmgate_device.door.service import Parts, Service

    def make_camera(config, live_only):
        return Camera(config, live_only=live_only, capture=FakeCamera(camera))

    def obey():
        for line in open(0, closefd=False):  # noqa: SIM115
            if line != "exit\n":
                service.remote.card(line.strip())
                continue
            for drive in (pins.pin(EXIT_PIN).drive_low, pins.pin(EXIT_PIN).drive_high):
                drive()
                for _ in range(3):  # Polls that are further apart than the debounce.
                    after = time.monotonic() + 0.03
                    eventually(lambda after=after: service.terminal.guard.polled_at > after)

    pins = MockFactory(pin_class=_TellingPin)
    service = Service(data_dir, lambda: load_config(config), Parts(lambda _: pins, make_camera))
    threading.Thread(target=obey, daemon=True).start()
    serve(service)


if __name__ == "__main__":
    _main(*map(Path, sys.argv[1:]))
