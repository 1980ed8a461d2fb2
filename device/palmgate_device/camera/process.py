"""The supervisor's handle on one camera process."""

import pickle
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Any

from palmgate.errors import CameraError
from palmgate_device.camera.messages import Failed, Line, Loading
from palmgate_device.hardware.notify import child_environment

PYTHON_STARTS_WITHIN_S = 30.0


class NoAnswerError(CameraError):
    """The process hangs."""


class CameraProcess:
    """Start it from a thread that outlives it: Linux kills it when that thread ends."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        self._line = Line(ours)
        environment = child_environment()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={"LIBCAMERA_LOG_LEVELS": "*:ERROR", **environment, "OPENBLAS_NUM_THREADS": "1"},
            )
        self._started = False

    @property
    def pid(self) -> int:
        return self._process.pid

    def ask(self, request: object, limit_s: float) -> Any:
        """The answer to a request. Whatever goes wrong is a CameraError."""
        try:
            if not self._started:
                self._line.receive(PYTHON_STARTS_WITHIN_S)
                self._started = True
            self._line.send(request)
            while isinstance(answer := self._line.receive(limit_s), Loading):
                pass
        except TimeoutError as error:
            raise NoAnswerError("the camera hangs; check its cable") from error
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise CameraError("the camera's process ended unexpectedly") from error
        if isinstance(answer, Failed):
            raise CameraError(answer.problem)
        return answer

    def kill(self) -> None:
        """Safe from any thread. It also ends a wait in `ask`."""
        self._process.kill()

    def end(self, limit_s: float) -> bool:
        """Kill it, and say whether it is gone. One that is stuck in the kernel may linger."""
        self.kill()
        self._line.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(limit_s)
        return self._process.returncode is not None
