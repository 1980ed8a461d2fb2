"""The monitoring bridge: /health and /metrics over HTTP."""

import json
import socket
from collections.abc import Mapping
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from typing import Any

from prometheus_client import generate_latest

from palmgate_device.bridges.base import BaseBridge
from palmgate_device.bridges.monitoring.metrics import Metrics
from palmgate_device.bridges.settings import MonitoringSettings
from palmgate_device.records.log import Entry

CLIENT_PATIENCE_S = 2.0
POLL_S = 0.5
REST_S = 0.02
"""After each request, so that no flood of them takes the processor from the door."""
METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class MonitoringBridge(BaseBridge):
    name = "monitoring"
    is_output = False

    def __init__(self, settings: MonitoringSettings) -> None:
        super().__init__(settings)
        self._settings = settings
        self._metrics = Metrics(lambda: self._port)
        self._cause = ""

    def on_event(self, entry: Entry) -> None:
        self._metrics.count(entry)

    def on_timing(self, seconds: Mapping[str, float]) -> None:
        self._metrics.time(seconds)

    def answer(self, path: str) -> tuple[HTTPStatus, str, bytes]:
        if path == "/metrics":
            return HTTPStatus.OK, METRICS_TYPE, generate_latest(self._metrics.registry)
        if path != "/health":
            return HTTPStatus.NOT_FOUND, "text/plain", b"Try /health or /metrics\n"
        status, alive = self._port.status(), self._port.alive
        healthy = alive and not status.faults
        # Only the parts: a fault's words may quote a path or a person.
        body = {"healthy": healthy, "alive": alive, "faults": sorted(status.faults)}
        code = HTTPStatus.OK if healthy else HTTPStatus.SERVICE_UNAVAILABLE
        return code, "application/json", f"{json.dumps(body)}\n".encode()

    def _trouble(self) -> str:
        return self._cause

    def _run(self) -> None:
        host, port = self._settings.host, self._settings.port
        while not self._stopping.is_set():
            try:
                kind = _Server6 if host.version == 6 else _Server
                server = kind((str(host), port), partial(_Handler, self))
            except OSError as error:
                self._cause = (
                    f"can't listen on {host}:{port} ({error.strerror}); check [monitoring]"
                )
                self._stopping.wait(POLL_S)
                continue
            self._cause = ""
            with server:
                while not self._stopping.wait(REST_S):
                    server.handle_request()


class _Server(TCPServer):
    """One request at a time. HTTPServer is avoided because it asks DNS for its own name."""

    allow_reuse_address = True
    timeout = POLL_S

    def handle_error(self, *_: Any) -> None:
        """A client that hangs up early is no reason to write to the SD card."""


class _Server6(_Server):
    address_family = socket.AF_INET6


class _Handler(BaseHTTPRequestHandler):
    timeout = CLIENT_PATIENCE_S

    def __init__(self, bridge: MonitoringBridge, *request: Any) -> None:
        self._bridge = bridge
        super().__init__(*request)

    def do_GET(self) -> None:
        code, content_type, body = self._bridge.answer(self.path.partition("?")[0])
        self.send_response(code)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, format: str, *_: Any) -> None:
        """Nor is a scrape."""
