"""Know people by the creases of their palm or knuckles.

with palmgate.open(data_dir) as gate:
    gate.enroll("ada", ["one.jpg", "two.jpg"])
    gate.verify("ada", "three.jpg").accepted
"""

from os import PathLike
from typing import TYPE_CHECKING

from palmgate.errors import PalmgateError

if TYPE_CHECKING:
    from palmgate.gate import Gate

__all__ = ["PalmgateError", "open"]


def open(data_dir: str | PathLike[str], config: str | PathLike[str] | None = None) -> "Gate":
    """Open, or create, the enrolments in `data_dir`, with a TOML config or the defaults."""
    from palmgate.config import load_config
    from palmgate.gate import Gate

    return Gate(data_dir, load_config(config))
