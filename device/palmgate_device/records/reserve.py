"""Disk space that is set aside for the log, and handed back a little at a time when it runs out."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from palmgate.errors import StoreError
from palmgate.files import write_private

RESERVE_FILE = "reserve"
RESERVE_BYTES = 16 * 2**20
STEP_BYTES = 2**20
"""Far more than one entry needs. Whatever filled the disk gets no more than this to take."""


class Reserve:
    """A file of zeros in the data directory."""

    def __init__(self, data_dir: Path) -> None:
        self._data_dir, self._path = data_dir, data_dir / RESERVE_FILE

    def is_whole(self) -> bool:
        return self._size() >= RESERVE_BYTES

    def refill(self) -> None:
        """Set the space aside, if the disk can spare it."""
        with suppress(OSError):
            if not self.is_whole() and self._free() > 2 * RESERVE_BYTES:
                write_private(self._path, bytes(RESERVE_BYTES))

    def make_room(self, needed_bytes: int = STEP_BYTES // 2) -> None:
        """Before a small write. If this fails so will the write, which then says why."""
        with suppress(OSError):
            if self._free() < needed_bytes:
                os.truncate(self._path, max(self._size() - max(needed_bytes, STEP_BYTES), 0))

    def require_room(self, needed_bytes: int, purpose: str) -> None:
        """Before a large write, which must not take the space that the log needs."""
        if (short := needed_bytes + RESERVE_BYTES - self._free()) > 0:
            raise StoreError(
                f"{self._data_dir}: the disk is too full {purpose}; free {short // 10**6 + 1} MB"
            )

    def _size(self) -> int:
        return self._path.stat().st_size if self._path.exists() else 0

    def _free(self) -> int:
        return shutil.disk_usage(self._data_dir).free
