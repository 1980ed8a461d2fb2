"""A live camera for tests and demos. It is passed to a constructor; no config can name it."""

import pickle
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from palmgate.errors import CameraError
from palmgate.files import write_private
from palmgate.values import Image

FRAME_S = 1 / 30
EMPTY_SCENE = np.tile(np.linspace(90, 130, 320).astype(np.uint8)[:, None], (240, 1, 3))


class FakeCamera:
    """Steered through files in a folder, so that every copy of it in any process obeys."""

    live = True

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._scene, self._fault = folder / "scene", folder / "fault"
        self._loaded: tuple[int, int] | None = None
        self._frames = [EMPTY_SCENE]
        self._position = 0
        self._last: Image | None = None

    def show(self, frames: Iterable[Image] = ()) -> None:
        """Play these frames round and round, one for each read. With none, an empty scene."""
        write_private(self._scene, pickle.dumps(list(frames) or [EMPTY_SCENE]))

    def hang(self) -> None:
        """Block for ever in the next call, as a driver does; only a kill ends that call."""
        write_private(self._fault, b"hang")

    def unplug(self) -> None:
        write_private(self._fault, b"unplug")

    def freeze(self) -> None:
        """Repeat one frame."""
        write_private(self._fault, b"freeze")

    def mend(self) -> None:
        write_private(self._fault, b"")

    def open(self) -> None:
        self._suffer()

    def read(self) -> Image:
        time.sleep(FRAME_S)
        if self._suffer() == b"freeze" and self._last is not None:
            return self._last
        self._load()
        self._last = self._frames[self._position % len(self._frames)].copy()
        self._position += 1
        # A trace of sensor noise, without which a still scene is a frozen camera.
        row = self._last[0]
        row ^= np.random.default_rng().integers(0, 2, row.shape, np.uint8)
        return self._last

    def close(self) -> None:
        self._last = None

    def _suffer(self) -> bytes:
        fault = self._fault.read_bytes() if self._fault.exists() else b""
        if fault == b"unplug":
            raise CameraError("the fake camera is unplugged")
        while fault == b"hang":
            time.sleep(1)
        return fault

    def _load(self) -> None:
        if self._scene.exists():
            file = self._scene.stat()
            if self._loaded != (file.st_ino, file.st_mtime_ns):
                self._loaded = (file.st_ino, file.st_mtime_ns)
                self._frames, self._position = pickle.loads(self._scene.read_bytes()), 0
