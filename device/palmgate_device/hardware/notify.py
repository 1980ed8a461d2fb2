"""Telling systemd that the terminal is ready, alive or stopping."""

import os
import socket
from contextlib import suppress


def notify(*lines: str) -> None:
    """Send one sd_notify message. It never waits, and outside systemd it does nothing."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        address = f"\0{address[1:]}" if address.startswith("@") else address
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.setblocking(False)
            channel.sendto("\n".join(lines).encode(errors="replace"), address)


def child_environment() -> dict[str, str]:
    """Ours without the notify socket, so that no child feeds the watchdog in the door's place."""
    return {key: value for key, value in os.environ.items() if key != "NOTIFY_SOCKET"}
