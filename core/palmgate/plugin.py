"""How a module registers a plugin. The hook only registers; ordinary objects do the work."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import pluggy
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo

PROJECT = "palmgate"
"""The name of the pluggy project and of the entry-point group."""

hookimpl = pluggy.HookimplMarker(PROJECT)
hookspec = pluggy.HookspecMarker(PROJECT)


class Kind(StrEnum):
    """The kinds of plugin. Each is also the name of its table in the config."""

    CAPTURE = "capture"
    ROI = "roi"
    EXTRACTOR = "extractor"
    MATCHER = "matcher"
    LIVENESS = "liveness"


class Options(BaseModel):
    """The base of every table in the config. An attribute's docstring is its help text."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    try:
        return folder / path.expanduser()
    except RuntimeError as error:
        raise ValueError(f"{path.parts[0]} is nobody's home folder; write the full path") from error


ConfigPath = Annotated[Path, AfterValidator(_beside_config)]
"""A path in the config. A relative one starts from the config file's folder."""


@dataclass(frozen=True)
class Plugin:
    """A named factory and its typed options."""

    kind: Kind
    name: str
    summary: str
    create: Callable[..., object]
    """Called with the options; for an extractor or a matcher, with the options and the Trait."""
    options: type[Options] = Options
    version: int = 1
    """Raise it when features or scores change, so that caches and calibrations are made anew."""


@hookspec
def palmgate_plugin() -> Any:
    """Return the Plugin that this module provides."""
