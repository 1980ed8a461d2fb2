"""The two servers: the console where the config says, and the door screen on loopback."""

import os
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from palmgate.errors import ConfigError
from palmgate_device.console.context import Console
from palmgate_device.console.tls import certificate_and_key

LOOPBACK = "127.0.0.1"
MAX_CONNECTIONS = 200
STOP_SECONDS = 2


@contextmanager
def serving(console: Console, pages: FastAPI, screen: FastAPI) -> Iterator[None]:
    """Serve both, each in a thread, so that a crowd on the network can't stall the door screen."""
    settings = console.settings
    tls = certificate_and_key(settings, console.data_dir) if settings.tls else None
    with (
        _served(screen, LOOPBACK, settings.screen_port, None),
        _served(pages, str(settings.host), settings.port, tls),
    ):
        yield


@contextmanager
def _served(app: FastAPI, host: str, port: int, tls: tuple[Path, Path] | None) -> Iterator[None]:
    certificate, key = tls or (None, None)
    config = uvicorn.Config(
        app,
        http="h11",
        ws="none",
        lifespan="off",
        # Addresses hold names that were searched for, and erasure can't reach the journal.
        access_log=False,
        log_level="error",
        server_header=False,
        proxy_headers=False,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=STOP_SECONDS,
        ssl_certfile=certificate,
        ssl_keyfile=key and str(key),
        ssl_ciphers="ECDHE+AESGCM:ECDHE+CHACHA20",
    )
    try:
        config.load()
    except (OSError, ssl.SSLError) as error:
        raise ConfigError(f"console: can't use {certificate} with {key}: {error}") from error
    with ExitStack() as stack:
        server, listener = uvicorn.Server(config), stack.enter_context(_listen(host, port))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        yield


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        problem = f"can't listen on {host} port {port} ({os.strerror(error.errno or 0)})"
        raise ConfigError(f"console: {problem}; choose another port") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
