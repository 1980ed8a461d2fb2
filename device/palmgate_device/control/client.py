"""Talking to a running terminal. It loads neither the recogniser nor the database."""

import json
import socket
from base64 import b64decode
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from palmgate import errors
from palmgate.errors import PalmgateError
from palmgate_device.control.wire import address, line
from palmgate_device.door.view import Alarm, Part, Preview, Progress, Prompt, Screen, Stage, Status

ANSWER_WITHIN_S = 60.0


class NotRunningError(PalmgateError):
    """No terminal is running on the data directory."""


class Control:
    """Safe from any thread. What the terminal refuses is raised here as a PalmgateError."""

    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir

    def status(self) -> Status:
        return _status(self._ask("status"))

    def preview(self) -> Preview | None:
        """The latest frame. Asking keeps frames coming, so the first answer may be None."""
        preview = self._ask("preview")
        return preview and Preview(**{**preview, "jpeg": b64decode(preview["jpeg"])})

    def press(self, keys: str) -> None:
        """Type on the keypad: digits, # to enter and * to clear."""
        self._ask("press", keys=keys)

    def unlock(self, actor: str) -> None:
        self._ask("unlock", actor=actor)

    def enrol(self, name: str, actor: str, hands: int = 1, card: bool = False) -> None:
        """Start to enrol someone who has consented. `status().enrolment` follows it."""
        self._ask("enrol", name=name, actor=actor, hands=hands, card=card)

    def cancel_enrolment(self) -> None:
        self._ask("cancel_enrolment")

    def trust_clock(self, actor: str) -> datetime:
        """Say that the terminal's clock is right, and get the time that it showed."""
        return datetime.fromisoformat(self._ask("trust_clock", actor=actor))

    def reload(self, actor: str) -> None:
        self._ask("reload", actor=actor)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The terminal, if one is running, lets go of the database until this ends or dies."""
        with ExitStack() as held:
            with suppress(NotRunningError):
                held.enter_context(self._exchange({"command": "pause"}))
            yield

    def _ask(self, command: str, **arguments: object) -> Any:
        with self._exchange({"command": command, **arguments}) as result:
            return result

    @contextmanager
    def _exchange(self, request: dict[str, object]) -> Iterator[Any]:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(ANSWER_WITHIN_S)
            try:
                with address(self._data_dir) as where:
                    connection.connect(where)
                connection.sendall(line(request))
                with connection.makefile("rb") as reader:
                    answer = json.loads(reader.readline())
            except (FileNotFoundError, ConnectionRefusedError) as error:
                raise NotRunningError(
                    f"no terminal is running on {self._data_dir}; start it with `palmgate run`"
                ) from error
            except PermissionError as error:
                raise PalmgateError(f"{self._data_dir} is another user's; use sudo") from error
            except (OSError, ValueError) as error:
                raise PalmgateError("the terminal didn't answer; see its journal") from error
            if "error" in answer:
                raise getattr(errors, answer["kind"], PalmgateError)(answer["error"])
            yield answer["result"]


def _status(values: dict[str, Any]) -> Status:
    screen, progress = values["screen"], values["enrolment"]
    typed = {
        "alarms": tuple(map(Alarm, values["alarms"])),
        "faults": {Part(part): problem for part, problem in values["faults"].items()},
        "screen": Screen(**{**screen, "prompt": Prompt(screen["prompt"])}),
        "enrolment": progress and Progress(**{**progress, "stage": Stage(progress["stage"])}),
    }
    return Status(**{**values, **typed})
