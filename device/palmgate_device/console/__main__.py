"""The console's process. `palmgate run` starts it, and it ends when its standard input closes."""

import argparse
import os
import signal
import sys
from pathlib import Path

from palmgate.errors import PalmgateError

NICENESS = 10
"""When cores are short, the person at the door comes first."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="palmgate console")
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--config", type=Path)
    arguments = parser.parse_args()
    os.nice(NICENESS)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit())

    from palmgate.config import load_config
    from palmgate_device.console.app import console_app
    from palmgate_device.console.context import Console
    from palmgate_device.console.screen import screen_app
    from palmgate_device.console.server import serving

    try:
        console = Console(arguments.data_dir, load_config(arguments.config))
        with serving(console, console_app(console), screen_app(console)):
            sys.stdin.buffer.read()
    except PalmgateError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
