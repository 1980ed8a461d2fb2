"""One line of JSON each way, on a socket in the data directory, which only its owner can enter."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SOCKET_FILE = "control.sock"
MAX_REQUEST_BYTES = 8192


def line(message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"


@contextmanager
def address(data_dir: Path) -> Iterator[str]:
    """The socket's address. One has at most 107 bytes, so on Linux it goes by a descriptor."""
    folder = os.open(data_dir, os.O_RDONLY)
    try:
        base = Path(f"/proc/self/fd/{folder}") if sys.platform == "linux" else data_dir
        yield str(base / SOCKET_FILE)
    finally:
        os.close(folder)
