"""The installer's step: check a config file, and fetch the files that its hand finder needs."""

import sys

from palmgate.config import load_config
from palmgate.contracts import NeedsFiles
from palmgate.errors import PalmgateError
from palmgate.plugin import Kind
from palmgate_device.door.setup import Setup


def prepare(config_path: str) -> None:
    config = load_config(config_path)
    Setup.check(config)
    finder = config.choice(Kind.ROI).create()
    if isinstance(finder, NeedsFiles):
        finder.prepare(download=True)


if __name__ == "__main__":
    try:
        prepare(sys.argv[1])
    except PalmgateError as error:
        sys.exit(f"error: {error}")
