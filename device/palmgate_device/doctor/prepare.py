"""The installer's step: check a config file, and fetch the files that its plugins need."""

import sys

from palmgate.config import load_config
from palmgate.errors import PalmgateError
from palmgate.pipeline import Pipeline
from palmgate_device.door.desk import prepare_plugins
from palmgate_device.door.setup import Setup


def prepare(config_path: str) -> None:
    config = load_config(config_path)
    settings = Setup.check(config).settings
    prepare_plugins(config, Pipeline(config), settings, download=True)


if __name__ == "__main__":
    try:
        prepare(sys.argv[1])
    except PalmgateError as error:
        sys.exit(f"error: {error}")
