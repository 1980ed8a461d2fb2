"""The one layer of operations that the command line, the API, the console and the door call."""

from palmgate_device.operations.operations import Operations

__all__ = ["Operations"]
