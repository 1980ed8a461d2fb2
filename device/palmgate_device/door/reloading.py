"""Reloading the config: all of it is tried first, and if anything fails the last good one stays."""

from collections.abc import Callable
from dataclasses import replace

from palmgate.errors import ConfigError
from palmgate.plugin import Kind
from palmgate_device.door.bridge import Bridge, Port
from palmgate_device.door.desk import Recognition, told
from palmgate_device.door.setup import Setup
from palmgate_device.door.terminal import Terminal
from palmgate_device.door.view import Part
from palmgate_device.records.vocabulary import Event


def reload(terminal: Terminal, port: Port, read: Callable[[], Setup], actor: str) -> None:
    """It never touches a pin. Call it on the door loop."""
    desk, old = terminal.desk, terminal.setup
    try:
        if desk.paused:
            raise ConfigError("a backup is being restored; reload afterwards")
        new = read()
        assert new.config is not None
        if _pins(new) != _pins(old):
            raise new.config.error("door", "pins change only at a restart; restart the terminal")
        recognition = _recognition(terminal, new)
    except Exception as error:
        desk.note(Event.CONFIG_REJECTED, actor=actor, detail=told(error))
        raise ConfigError(f"{told(error)}. The last good config stays") from error
    new = replace(new, bridges=tuple(_running(bridge, old) for bridge in new.bridges))
    if _source(old) == _source(new):
        new = replace(new, camera=old.camera)
    desk.note(Event.CONFIG_RELOADED, actor=actor)
    desk.report(Part.CONFIG, "")
    terminal.switch(new, recognition, port)


def _recognition(terminal: Terminal, new: Setup) -> Recognition | None:
    assert new.config is not None
    try:
        return Recognition.load(terminal.desk.data_dir, new.config, new.settings)
    except Exception:
        if terminal.desk.recognition:
            raise
        return None  # The old config recognises nobody either, and this one may mend something.


def _pins(setup: Setup) -> object:
    return setup.settings.pins, setup.settings.lock.unlock_level


def _source(setup: Setup) -> object:
    return setup.config and (setup.config.choice(Kind.CAPTURE).stamp, setup.live_only)


def _running(bridge: Bridge, old: Setup) -> Bridge:
    """A panel shuns a reader that restarts, so an unchanged bridge runs on."""
    return next((each for each in old.bridges if each.settings == bridge.settings), bridge)
