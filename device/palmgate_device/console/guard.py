"""What every request passes before any route sees it, or its body is read."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from http import HTTPStatus
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 64_000
READING = ("GET", "HEAD")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def refusal(status: int, problem: str, headers: Mapping[str, str] | None = None) -> Response:
    """The one shape of the API's errors."""
    return JSONResponse({"error": problem}, status, headers)


class Guard:
    """Checks the host, the origin and the size, then asks `admit`; and hardens every answer."""

    def __init__(
        self,
        app: ASGIApp,
        names: Collection[str],
        admit: Callable[[Request], Response | None],
        larger_bodies: Mapping[str, int] | None = None,
    ) -> None:
        self._app, self._admit, self._larger_bodies = app, admit, larger_bodies or {}
        self._names = {name.casefold() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            if scope["type"] == "lifespan":
                await self._app(scope, receive, send)
            return

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                static = scope["path"].startswith("/static/")
                caching = {"Cache-Control": "no-cache" if static else "no-store"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        request = Request(scope)
        answer = self._misdirected(request) or self._admit(request) or self._too_large(request)
        await (answer or self._app)(scope, receive, hardened)

    def _misdirected(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        if not self._is_ours(host):
            problem = "this device isn't known by that name; add it to names under [console]"
            return refusal(HTTPStatus.BAD_REQUEST, problem)
        ours = f"{request.scope['scheme']}://{host}"
        if request.method not in READING and request.headers.get("origin", ours) != ours:
            return refusal(HTTPStatus.FORBIDDEN, "the request came from another site")
        return None

    def _is_ours(self, host: str) -> bool:
        """A stranger's DNS name can be pointed at this device, but a bare address is no one's."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ip_address(name))
        return False

    def _too_large(self, request: Request) -> Response | None:
        # The HTTP parser holds a body to its stated length, so that is all there is to check.
        if "transfer-encoding" in request.headers:
            return refusal(HTTPStatus.LENGTH_REQUIRED, "send the body with a Content-Length")
        limit = self._larger_bodies.get(request.scope["path"], MAX_BODY_BYTES)
        if int(request.headers.get("content-length", 0)) > limit:
            problem = f"too large: the limit here is {limit:,} bytes"
            return refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, problem)
        return None
