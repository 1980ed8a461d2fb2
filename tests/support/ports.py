"""Loopback ports for the servers that tests start."""

import os
import socket
from contextlib import suppress
from itertools import islice

# Below the range that the kernel hands out, and apart for each worker: a port that is only
# reserved, or whose server is being restarted, must not be taken meanwhile.
_FIRST = 10_000 + 300 * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw63")[2:]) % 64)


def _unused():
    for port in range(_FIRST, _FIRST + 300):
        with suppress(OSError):
            socket.create_server(("127.0.0.1", port)).close()
            yield port


_ports = _unused()


def free_ports(count):
    return list(islice(_ports, count))


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
