"""The terminal's end of the control socket."""

import json
import socketserver
import threading
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from palmgate.errors import InputError
from palmgate_device.control.wire import MAX_REQUEST_BYTES, SOCKET_FILE, address, line
from palmgate_device.door.desk import told
from palmgate_device.door.enrolling import Request
from palmgate_device.door.mailbox import BusyError
from palmgate_device.door.remote import Remote

Result = TypeVar("Result")
REQUEST_WITHIN_S = 5.0
START_WITHIN_S = 20.0
STOP_CHECK_S = 0.5


class ControlServer:
    """Each connection has a thread, so a slow client holds up nobody."""

    def __init__(
        self, data_dir: Path, remote: Remote, reload: Callable[[str], Future[None]]
    ) -> None:
        """The caller must be the only terminal on this data directory."""
        self._remote, self._reload = remote, reload
        self._path = data_dir / SOCKET_FILE
        self._path.unlink(missing_ok=True)
        serve = self._serve

        class Handler(socketserver.StreamRequestHandler):
            timeout = REQUEST_WITHIN_S

            def handle(self) -> None:
                with suppress(OSError):  # The client has gone.
                    serve(self)

        with address(data_dir) as where:
            self._server = _Server(where, Handler, bind_and_activate=False)
            try:
                self._server.server_bind()
                self._path.chmod(0o600)  # Before it listens, so that nobody gets in between.
                self._server.server_activate()
            except OSError:
                self._server.server_close()
                raise
        threading.Thread(
            target=self._server.serve_forever, args=[STOP_CHECK_S], name="control", daemon=True
        ).start()

    def close(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, client: socketserver.StreamRequestHandler) -> None:
        raw = client.rfile.readline(MAX_REQUEST_BYTES)
        try:
            request = _parsed(raw)
            answer = {"result": self._answer(request)}
        except Exception as error:
            client.wfile.write(line({"error": told(error), "kind": type(error).__name__}))
            return
        if request["command"] != "pause":
            client.wfile.write(line(answer))
            return
        try:
            client.wfile.write(line(answer))
            client.connection.settimeout(None)
            client.rfile.read(1)
        finally:
            self._remote.resume()

    def _answer(self, request: dict[str, Any]) -> object:
        remote = self._remote
        match request:
            case {"command": "status"}:
                return asdict(remote.status())
            case {"command": "preview"}:
                preview = remote.preview()
                return preview and {**vars(preview), "jpeg": b64encode(preview.jpeg).decode()}
            case {"command": "press", "keys": str(keys)}:
                return _awaited(remote.press(keys))
            case {"command": "unlock", "actor": str(actor)}:
                return _awaited(remote.unlock(actor))
            case {
                "command": "enrol",
                "name": str(name),
                "actor": str(actor),
                "hands": int(hands),
                "card": bool(card),
            }:
                return _awaited(remote.enrol(Request(name, actor, hands, card)))
            case {"command": "cancel_enrolment"}:
                return _awaited(remote.cancel_enrolment())
            case {"command": "trust_clock", "actor": str(actor)}:
                return _awaited(remote.trust_clock(actor)).isoformat()
            case {"command": "reload", "actor": str(actor)}:
                return _awaited(self._reload(actor))
            case {"command": "pause"}:
                return _awaited(remote.pause())
        raise InputError("the terminal doesn't know that request; restart it after an upgrade")


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128


def _parsed(raw: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(request := json.loads(raw), dict):
            return request
    raise InputError(f"a request is one JSON object of at most {MAX_REQUEST_BYTES:,} bytes")


def _awaited(future: Future[Result]) -> Result:
    """The result. A request that is reported as not done is never done later."""
    if not wait([future], START_WITHIN_S).done and future.cancel():
        raise BusyError
    return future.result()
