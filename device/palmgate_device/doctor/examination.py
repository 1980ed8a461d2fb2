"""All the checks, in order. One that fails never keeps the others from running."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

from palmgate.calibration import find_calibration
from palmgate.config import load_config
from palmgate.errors import PalmgateError
from palmgate.pipeline import Pipeline
from palmgate_device.bridges.site import secret_files
from palmgate_device.control.client import Control, NotRunningError
from palmgate_device.doctor import disk, optics, wiring
from palmgate_device.doctor.finding import Finding, Verdict, failed, ok, skipped
from palmgate_device.door.desk import prepare_plugins
from palmgate_device.door.setup import MakeCamera, Setup, configured_camera
from palmgate_device.door.view import Part, Status

GLANCE_S = 1.0
WAIT_FOR_HAND_S = 20.0


class _Blocked(Exception):
    """A check can't run until another has passed."""


class Examination:
    """It changes nothing, and leaves the camera and the pins to a terminal that is running."""

    def __init__(
        self,
        config_path: Path | None,
        data_dir: Path,
        make_camera: MakeCamera = configured_camera,
        root: Path = Path("/"),
    ) -> None:
        self._config_path, self._data_dir = config_path, data_dir
        self._make_camera, self._root = make_camera, root
        self._control = Control(data_dir)
        self._status: Status | None = None
        self._look: optics.Look | None = None
        self._passed: set[str] = set()

    def findings(self, focus: bool = False) -> Iterator[tuple[str, Finding]]:
        """With `focus`, wait for a hand, and measure its distance if the lens has a motor."""
        yield self._check("config", self._config)
        yield self._check("terminal", self._terminal)
        yield self._check("permissions", self._permissions)
        yield self._check("store", lambda: disk.store(self._data_dir))
        yield self._check("clock", lambda: wiring.clock(self._status, self._root))
        yield self._check("gpio", lambda: wiring.gpio(self._good, self._status, self._root))
        yield self._check("keypad", lambda: wiring.keypad(self._good.settings))
        yield self._check("models", self._models)
        with ExitStack() as camera_in_use:
            yield self._check("camera", lambda: self._camera(camera_in_use))
            yield self._check("focus", lambda: self._focus(WAIT_FOR_HAND_S if focus else GLANCE_S))
        if focus:
            yield self._check("lens", self._lens)

    def _check(self, name: str, check: Callable[[], Finding]) -> tuple[str, Finding]:
        try:
            finding = check()
        except _Blocked as blocked:
            finding = skipped(f"mend the {blocked} first")
        except (PalmgateError, OSError) as error:
            finding = failed(str(error))
        if finding.verdict in (Verdict.OK, Verdict.WARNING):
            self._passed.add(name)
        return name, finding

    def _require(self, *checks: str) -> None:
        for check in checks:
            if check not in self._passed:
                raise _Blocked(check)

    @property
    def _good(self) -> Setup:
        self._require("config")
        return self._setup

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self._loaded)

    def _config(self) -> Finding:
        self._loaded = load_config(self._config_path)
        self._setup = Setup.check(self._loaded, self._make_camera)
        return ok(f"{self._config_path or 'the defaults'}: {self._pipeline.name}")

    def _terminal(self) -> Finding:
        with suppress(NotRunningError):
            self._status = self._control.status()
        if self._status is None:
            return skipped("it isn't running", "sudo systemctl start palmgate, or: palmgate run")
        faults = [
            f"{part}: {why}" for part, why in self._status.faults.items() if part != Part.CAMERA
        ]
        return failed(". ".join(faults)) if faults else ok("it is running")

    def _permissions(self) -> Finding:
        secrets = secret_files(self._loaded) if "config" in self._passed else []
        return disk.permissions(self._data_dir, self._config_path, secrets)

    def _models(self) -> Finding:
        self._require("config")
        pipeline = self._pipeline
        try:
            prepare_plugins(self._loaded, pipeline, self._setup.settings, download=False)
        except PalmgateError as error:
            return failed(str(error), "on an installed terminal, run deploy/install.sh again")
        if find_calibration(pipeline, self._data_dir) is None:
            return failed("this set-up isn't calibrated", "palmgate calibrate DATASET")
        return ok("they load, and the recogniser is calibrated")

    def _camera(self, in_use: ExitStack) -> Finding:
        if self._status:
            finding, self._look = optics.terminals_camera(self._control)
            return finding
        camera = self._good.camera
        assert camera is not None
        camera.start()
        in_use.callback(camera.stop)
        finding, self._look = optics.own_camera(camera)
        return finding

    def _focus(self, seconds: float) -> Finding:
        self._require("camera", "models")
        assert self._look is not None
        return optics.sharpness(self._pipeline, self._look, seconds)

    def _lens(self) -> Finding:
        self._require("config", "camera")
        if self._status:
            return skipped("the terminal has the camera", "first: sudo systemctl stop palmgate")
        return optics.lens(self._loaded)
