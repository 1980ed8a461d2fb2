"""The one local socket by which commands and the console reach a running terminal."""

from palmgate_device.control.client import Control, NotRunningError

__all__ = ["Control", "NotRunningError"]
