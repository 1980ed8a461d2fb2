"""Locking from outside a terminal that has died, since a Pi's pins keep their last level.

The config may be broken by then, or name another pin. So `run` notes the wiring that it uses,
and this module, which imports next to nothing, reads only that note.
"""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from palmgate.files import write_private
from palmgate_device.hardware.lock import relay
from palmgate_device.hardware.pins import WiringError, real_pins

NOTE_FILE = "wiring.json"


def note_wiring(data_dir: Path, wiring: dict[str, Any]) -> bool:
    """Note the wiring wherever there is room, and say whether there was any."""
    content = json.dumps(wiring).encode()
    for path in _places(data_dir):
        with suppress(OSError):
            if not path.exists() or path.read_bytes() != content:
                write_private(path, content)
    try:
        return noted_wiring(data_dir) == wiring
    except OSError:
        return False


def noted_wiring(data_dir: Path) -> dict[str, Any] | None:
    """The pins and times of the [door] table that `run` last used."""
    for path in _places(data_dir):
        with suppress(FileNotFoundError, ValueError):
            return dict(json.loads(path.read_bytes()))
    return None


def relock(data_dir: Path, pins: Callable[[int], Any] = real_pins) -> int | None:
    """Drive the lock's pin to the level that locks. Give the pin, or None if there is none."""
    lock = (noted_wiring(data_dir) or {}).get("lock", {})
    if (pin := lock.get("pin")) is None:
        return None
    factory = pins(pin)
    try:
        relay(pin, lock["unlock_level"], factory).close()
    except Exception as error:
        raise WiringError(f"GPIO {pin}: {error}; is `palmgate run` still holding it?") from error
    return int(pin)


def _places(data_dir: Path) -> list[Path]:
    """systemd's runtime directory comes first: it is in memory, so it outlasts a failing disk."""
    runtime = os.environ.get("RUNTIME_DIRECTORY", "").split(":")[0]
    return [Path(folder) / NOTE_FILE for folder in (runtime, data_dir) if folder]
