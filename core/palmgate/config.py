"""The TOML config: which plugins to use, with which options, at which false-accept rate."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import tomli
from pydantic import Field, ValidationError

from palmgate import host
from palmgate.errors import ConfigError
from palmgate.plugin import Kind, Options, Plugin

Model = TypeVar("Model", bound=Options)

MAX_CONFIG_BYTES = 1_000_000
DEFAULT_PLUGINS = {
    Kind.CAPTURE: "auto",
    Kind.ROI: "palm",
    Kind.EXTRACTOR: "creases",
    Kind.MATCHER: "elastic",
    Kind.LIVENESS: "finger-motion",
}
DEVICE_TABLES = ("door", "console", "mqtt", "osdp", "monitoring")
"""Tables that share the file, and that the appliance checks through `Config.table`."""


class _Rate(Options):
    false_accept_rate: float = Field(default=1e-5, ge=1e-12, le=1e-2)


@dataclass(frozen=True)
class Choice:
    """A plugin and the options that the config gives it."""

    plugin: Plugin
    options: Options

    @property
    def stamp(self) -> str:
        """Changes whenever the plugin's results may."""
        return f"{self.plugin.name} v{self.plugin.version} {self.options.model_dump_json()}"

    def create(self, *context: object) -> Any:
        """Make the object that does the work."""
        return self.plugin.create(self.options, *context)


@dataclass(frozen=True, eq=False)
class Config:
    """A parsed config file. `Config()` is the built-in defaults."""

    values: Mapping[str, Any] = field(default_factory=dict)
    path: Path | None = None

    @cached_property
    def false_accept_rate(self) -> float:
        """The most often that a stranger's attempt may be accepted."""
        given = {key: self.values[key] for key in _Rate.model_fields if key in self.values}
        return self._validated(_Rate, given, "").false_accept_rate

    def choices(self, kind: Kind) -> tuple[Choice, ...]:
        """The plugins of one kind. Only extractors come in numbers."""
        given = self.values.get(kind, {})
        several = kind is Kind.EXTRACTOR and isinstance(given, list) and given
        return tuple(self._choice(kind, table) for table in (given if several else [given]))

    def choice(self, kind: Kind) -> Choice:
        """The plugin of one kind."""
        return self.choices(kind)[0]

    def table(self, name: str, model: type[Model]) -> Model:
        """One of the DEVICE_TABLES, checked against its model."""
        return self._validated(model, self.values.get(name, {}), name)

    def error(self, key: str, problem: str) -> ConfigError:
        """An error that names the file and the key."""
        return ConfigError(f"{self.path or 'default config'}: {key}: {problem}")

    def check(self) -> None:
        """Refuse unknown keys, unknown plugins and bad options."""
        valid = [*_Rate.model_fields, *Kind, *DEVICE_TABLES]
        for key in self.values:
            if key not in valid:
                raise self.error(key, f"unknown key; use {', '.join(valid)}")
            # TOML gives a line added at the end to the last table, which a command may not read.
            if isinstance(table := self.values[key], dict) and "false_accept_rate" in table:
                raise self.error(f"{key}.false_accept_rate", "move it above the first [table]")
            if key in DEFAULT_PLUGINS:
                self.choices(Kind(key))
        _ = self.false_accept_rate

    def _choice(self, kind: Kind, table: object) -> Choice:
        if not isinstance(table, dict):
            example = f'[{kind}] and under it plugin = "{DEFAULT_PLUGINS[kind]}"'
            raise self.error(kind, f"must be one table: write {example}")
        options = dict(table)
        try:
            plugin = host.load(kind, str(options.pop("plugin", DEFAULT_PLUGINS[kind])))
        except ConfigError as error:
            raise self.error(f"{kind}.plugin", str(error)) from error
        return Choice(plugin, self._validated(plugin.options, options, kind, also=("plugin",)))

    def _validated(
        self, model: type[Model], given: object, table: str, also: tuple[str, ...] = ()
    ) -> Model:
        folder = self.path.parent.absolute() if self.path else Path()
        try:
            return model.model_validate(given, context={"folder": folder})
        except ValidationError as error:
            # A misspelt key often makes another go missing; the misspelling is the cause.
            first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            key = ".".join(str(step) for step in (table, *first["loc"]) if step != "")
            problem = first["msg"].removeprefix("Value error, ")
            if first["type"] == "extra_forbidden":
                problem = f"unknown key; use {', '.join([*also, *_keys(model, first['loc'])])}"
            raise self.error(key, problem) from error


def _keys(model: type[Options], location: tuple[int | str, ...]) -> list[str]:
    """The keys that are valid beside the one at `location`, which may be in a nested table."""
    for step in location[:-1]:
        if isinstance(step, str) and step in model.model_fields:
            annotation = model.model_fields[step].annotation
            for inner in (annotation, *getattr(annotation, "__args__", ())):
                if isinstance(inner, type) and issubclass(inner, Options):
                    model = inner
    return list(model.model_fields)


def load_config(path: str | PathLike[str] | None = None) -> Config:
    """Read and check a config file, or give the defaults."""
    if path is None:
        return Config()
    path = Path(path)
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_CONFIG_BYTES + 1)
        if len(raw) > MAX_CONFIG_BYTES:
            raise ConfigError(f"{path}: a config has at most {MAX_CONFIG_BYTES:,} bytes")
        config = Config(tomli.loads(raw.decode("utf-8-sig")), path)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path}: not valid TOML: {error}") from error
    config.check()
    return config
