"""Keeps a camera process running, hands out its frames, and says when it is at fault."""

import threading
import time
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from typing import Any, Self

from palmgate.config import Config
from palmgate.contracts import Capture
from palmgate.errors import CameraError
from palmgate.plugin import Kind
from palmgate.values import Frame
from palmgate_device.camera.messages import Request
from palmgate_device.camera.process import CameraProcess, NoAnswerError
from palmgate_device.camera.sources import configured, given

STOP_WITHIN_S = 2.0


class CameraState(StrEnum):
    STARTING = "starting"
    READY = "ready"
    FAULT = "fault"
    """It lasts, through any number of restarts, until good frames come again."""
    ENDED = "ended"
    """A recording has played its last frame."""


@dataclass(frozen=True)
class CameraStatus:
    state: CameraState = CameraState.STARTING
    problem: str = ""
    """What is wrong and what to do, during a fault."""
    live: bool | None = None
    """None until the source has opened."""
    restarts: int = 0


@dataclass(frozen=True)
class Patience:
    """The time limits, in seconds. The longest, plus a start, must stay under ten seconds."""

    open_s: float = 5.0
    read_s: float = 3.0
    frozen_s: float = 2.0
    retry_s: float = 2.0
    idle_check_s: float = 1.0
    fresh_s: float = 0.5
    """A live frame that has lain unread for longer is thrown away."""


class Camera:
    """A supervised camera. No method waits on the hardware, and all are safe from any thread.

    With `live_only`, as at a real door, a recorded source is refused and nothing falls back to one.
    A `capture` takes the place of the config's. It is pickled into each camera process.
    """

    def __init__(
        self,
        config: Config,
        *,
        live_only: bool,
        capture: Capture | None = None,
        patience: Patience = Patience(),
    ) -> None:
        self._source = partial(given, capture) if capture else partial(configured, config)
        if live_only and not self._source().live:
            raise config.error(
                f"{Kind.CAPTURE}.plugin",
                "recorded images never open a real door; use a camera, or simulate every output",
            )
        self._live_only = live_only
        self._patience = patience
        self._status = CameraStatus()
        self._changed = threading.Condition()
        self._frame: Frame | None = None
        self._arrived = 0.0
        self._wanted = False
        self._stopping = False
        self._process: CameraProcess | None = None
        self._thread = threading.Thread(target=self._supervise, name="camera", daemon=True)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def status(self) -> CameraStatus:
        return self._status

    @property
    def pid(self) -> int | None:
        """The camera process, while there is one."""
        return process.pid if (process := self._process) else None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            if self._process:
                self._process.kill()
            self._changed.notify_all()
        if self._thread.is_alive():
            self._thread.join(STOP_WITHIN_S)

    def read(self, limit_s: float) -> Frame | None:
        """A frame that nobody has had yet, or None if none comes in time; `status` says why.

        A recording moves on only when it is read. A live camera takes the next frame while the
        caller works on this one. Its time is when it was asked for, or else the recording's own.
        """
        with self._changed:
            if self._status.live and time.monotonic() - self._arrived > self._patience.fresh_s:
                self._frame = None
            if self._frame is None:
                self._want()
                self._changed.wait_for(lambda: self._frame or self._stopping, limit_s)
            frame, self._frame = self._frame, None
            if frame and self._status.live:
                self._want()
            return frame

    def _want(self) -> None:
        self._wanted = True
        self._changed.notify_all()

    def _supervise(self) -> None:
        while True:
            pause_s = self._patience.retry_s
            try:
                self._use_new_process()
            except Exception as error:
                if self._stopping:
                    return
                problem = str(error) if isinstance(error, CameraError) else repr(error)
                self._report(state=CameraState.FAULT, problem=problem)
                pause_s = 0 if isinstance(error, NoAnswerError) else pause_s
            finally:
                self._end_process()
            with self._changed:
                if self._changed.wait_for(lambda: self._stopping, pause_s):
                    return
            self._report(restarts=self._status.restarts + 1)

    def _use_new_process(self) -> None:
        patience = self._patience
        process = self._process = CameraProcess()
        if self._stopping:
            return
        live = process.ask((self._source, self._live_only, patience.frozen_s), patience.open_s).live
        if live:
            # A camera that is lost later is a fault, not a cue to fall back.
            self._live_only = True
            for _ in range(2):  # It takes two frames to see that a camera isn't frozen.
                process.ask(Request.CHECK, patience.read_s)
        self._report(state=CameraState.READY, problem="", live=live)
        while True:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._wanted or self._stopping, patience.idle_check_s if live else None
                )
            if self._stopping:
                return
            if self._wanted:
                self._fetch(process)
            else:
                process.ask(Request.CHECK, patience.read_s)

    def _fetch(self, process: CameraProcess) -> None:
        asked = time.monotonic()
        image, recorded = process.ask(Request.FRAME, self._patience.read_s)
        if image is None:
            self._report(state=CameraState.ENDED)
        with self._changed:
            self._wanted = False
            self._frame = None if image is None else Frame(image, recorded or asked)
            self._arrived = time.monotonic()
            self._changed.notify_all()

    def _end_process(self) -> None:
        # While one is stuck in the kernel, each new one would stick there too and fill the memory.
        while self._process and not self._process.end(STOP_WITHIN_S) and not self._stopping:
            pass
        with self._changed:
            self._process = self._frame = None

    def _report(self, **changes: Any) -> None:
        self._status = replace(self._status, **changes)
