"""The console's process, which is started again whenever it ends."""

import subprocess
import sys
import time
from contextlib import suppress
from math import inf
from pathlib import Path

from palmgate_device.hardware.notify import child_environment

FIRST_RETRY_S, LONGEST_RETRY_S = 1.0, 300.0
SETTLED_S = 30.0
"""A process that has run for so long has got over its fault."""
STOP_WITHIN_S = 3.0


def console_command(data_dir: Path, config_path: Path | None) -> list[str]:
    command = [sys.executable, "-P", "-m", "palmgate_device.console", "--data-dir", str(data_dir)]
    return [*command, "--config", str(config_path)] if config_path else command


class Companion:
    """Call `tend` often. The process must end by itself when its standard input closes."""

    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None
        self._started_at = self._start_at = -inf
        self._retry_s = FIRST_RETRY_S
        self.problem = ""

    def tend(self) -> None:
        now = time.monotonic()
        if self._process is None:
            if now >= self._start_at:
                self._start(now)
        elif (code := self._process.poll()) is not None:
            self.stop()
            self._failed(f"its process ended with status {code}; the journal says why", now)
        elif now - self._started_at >= SETTLED_S:
            self.problem, self._retry_s = "", FIRST_RETRY_S

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=STOP_WITHIN_S)
            process.kill()
            with suppress(subprocess.TimeoutExpired):
                process.wait(STOP_WITHIN_S)

    def _start(self, now: float) -> None:
        environment = child_environment()
        try:
            # Its own session keeps Ctrl-C from it, so that the terminal decides when it ends.
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, env=environment, start_new_session=True
            )
            self._started_at = now
        except OSError as error:
            self._failed(f"its process can't start: {error.strerror}", now)

    def _failed(self, problem: str, now: float) -> None:
        self.problem, self._start_at = problem, now + self._retry_s
        self._retry_s = min(2 * self._retry_s, LONGEST_RETRY_S)
