"""`palmgate demo --serve`: the real terminal and console, with drawn hands and a simulated lock."""

from palmgate_device.console.demo.site import serve

__all__ = ["serve"]
