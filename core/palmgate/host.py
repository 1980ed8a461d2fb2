"""The plugin host: finds plugins by their entry points, and imports only those asked for."""

from functools import cache
from importlib.metadata import EntryPoints, entry_points

import pluggy

from palmgate import plugin as hooks
from palmgate.errors import ConfigError
from palmgate.plugin import PROJECT, Kind, Plugin


@cache
def _entry_points() -> EntryPoints:
    return entry_points(group=PROJECT)


def installed(kind: Kind) -> list[str]:
    """The names of the installed plugins of one kind."""
    prefix = f"{kind}."
    names = _entry_points().names
    return sorted(name.removeprefix(prefix) for name in names if name.startswith(prefix))


def load(kind: Kind, name: str) -> Plugin:
    """Import one plugin and take its registration."""
    entries = {entry.value: entry for entry in _entry_points().select(name=f"{kind}.{name}")}
    if not entries:
        raise ConfigError(f"no {kind} plugin is named {name!r}; use {', '.join(installed(kind))}")
    if len(entries) > 1:
        raise ConfigError(f"{' and '.join(entries)} both claim the name {name!r}; uninstall one")
    ((module, entry),) = entries.items()
    # A manager of its own keeps every other plugin away from this one's hook.
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(hooks)
    try:
        manager.register(entry.load())
        manager.check_pending()
        offered = manager.hook.palmgate_plugin()
    except Exception as error:
        raise ConfigError(f"the plugin {name!r} in {module} failed to load: {error}") from error
    for plugin in offered:
        if isinstance(plugin, Plugin) and (plugin.kind, plugin.name) == (kind, name):
            return plugin
    raise ConfigError(f"{module} registers no {kind} plugin named {name!r}")
