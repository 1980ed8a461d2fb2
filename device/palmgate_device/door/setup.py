"""A config that has passed the terminal's checks, and the parts that are made from it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

from palmgate.config import Config
from palmgate.plugin import Kind
from palmgate.values import Frame
from palmgate_device.bridges.site import open_bridges
from palmgate_device.camera.supervisor import Camera, CameraStatus
from palmgate_device.console.settings import ConsoleSettings
from palmgate_device.door.bridge import Bridge, Panel
from palmgate_device.settings import DoorSettings

OUTLINE_FINDERS = ("palm-valleys", "knuckle-outline")
"""They give no landmarks, which the `finger-motion` check needs."""


class Frames(Protocol):
    """What the door loop needs of a supervised camera."""

    @property
    def status(self) -> CameraStatus: ...

    def start(self) -> None: ...

    def stop(self) -> None: ...

    def read(self, limit_s: float) -> Frame | None: ...


MakeCamera: TypeAlias = Callable[[Config, bool], Frames]
"""Its second argument says that an output is real, so that only a live camera will do."""
MakeBridges: TypeAlias = Callable[[Config], list[Bridge]]


def configured_camera(config: Config, live_only: bool) -> Frames:
    return Camera(config, live_only=live_only)


def liveness_can_pass(config: Config) -> bool:
    finder, check = (config.choice(kind).plugin.name for kind in (Kind.ROI, Kind.LIVENESS))
    return check != "finger-motion" or finder not in OUTLINE_FINDERS


@dataclass(frozen=True)
class Setup:
    """Nothing in it has been started. Without a config, only the exit button and alarms work."""

    settings: DoorSettings
    config: Config | None = None
    camera: Frames | None = None
    bridges: tuple[Bridge, ...] = ()
    console: ConsoleSettings | None = None
    live_only: bool = True
    algorithms: dict[str, str] = field(default_factory=dict)

    @property
    def panel(self) -> Panel | None:
        return next((each for each in self.bridges if isinstance(each, Panel)), None)

    @classmethod
    def check(
        cls,
        config: Config,
        make_camera: MakeCamera = configured_camera,
        make_bridges: MakeBridges = open_bridges,
    ) -> "Setup":
        settings = config.table("door", DoorSettings)
        console = config.table("console", ConsoleSettings)
        bridges = tuple(make_bridges(config))
        real = settings.lock.pin is not None or any(each.is_output for each in bridges)
        algorithms = {
            kind.value: "+".join(each.plugin.name for each in config.choices(kind))
            for kind in Kind
            if kind is not Kind.LIVENESS or settings.liveness
        }
        setup = cls(settings, config, make_camera(config, real), bridges, console, real, algorithms)
        for key in ("lock.pin", "inputs.exit_button"):
            if setup.panel and key in settings.pins:
                advice = "wire this to the panel, and take it out of the config"
                raise config.error(f"door.{key}", f"the access panel owns the lock; {advice}")
        if settings.liveness and not liveness_can_pass(config):
            raise config.error(
                "roi.plugin",
                f"{algorithms[Kind.ROI]} gives the liveness check no fingers to watch, so the door "
                "would never open; use another, or on a two-factor door set door.liveness = false",
            )
        return setup
