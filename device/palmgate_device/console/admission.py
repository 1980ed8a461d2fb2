"""Who may ask for what. A path that isn't named here needs a log-in or a token."""

import hmac
from dataclasses import dataclass
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from palmgate.errors import StoreError
from palmgate_device.console.context import Console
from palmgate_device.console.guard import READING, refusal
from palmgate_device.console.sessions import Session

COOKIE = "palmgate"
CSRF_HEADER = "X-CSRF-Token"
POLL_HEADER = "X-Poll"
_PUBLIC = {("GET", "/login"), ("POST", "/api/login")}
_NOT_FOR_TOKENS = ("/api/account/", "/api/preview")
"""A token must not outlive its revocation by making another, nor watch through the camera."""


@dataclass(frozen=True)
class Caller:
    actor: str
    """As the log names them."""
    session: Session | None = None


def bearer(request: Request) -> str:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.casefold() == "bearer" else ""


def admit(request: Request) -> Response | None:
    """Answer a request that may not go on, or else set `request.state.caller`."""
    console: Console = request.app.state.console
    path = request.scope["path"]
    if (request.method, path) in _PUBLIC or path.startswith("/static/"):
        return None
    try:
        if path == "/api/setup":
            return _by_set_up_token(console, request)
        if bearer(request) and path.startswith("/api/"):
            return _by_token(console, request, path)
        return _by_session(console, request, path)
    except StoreError as error:
        return refusal(HTTPStatus.SERVICE_UNAVAILABLE, str(error))


def _by_set_up_token(console: Console, request: Request) -> Response | None:
    if console.accounts.may_set_up(bearer(request)):
        return None
    return _unknown("that set-up token is wrong, used or old; run `palmgate console setup`")


def _by_token(console: Console, request: Request, path: str) -> Response | None:
    if (token := console.accounts.find_token(bearer(request))) is None:
        return _unknown("that token is wrong, or has been revoked")
    if path.startswith(_NOT_FOR_TOKENS):
        return refusal(HTTPStatus.FORBIDDEN, "this needs a log-in; a token can't do it")
    if token.read_only and request.method not in READING:
        return refusal(HTTPStatus.FORBIDDEN, "that token may only read")
    request.state.caller = Caller(f"{token.name} (token)")
    return None


def _by_session(console: Console, request: Request, path: str) -> Response | None:
    secret = request.cookies.get(COOKIE, "")
    session = console.sessions.find(secret, in_use=POLL_HEADER not in request.headers)
    if session is None:
        if path.startswith("/api/") or POLL_HEADER in request.headers:
            return _unknown("log in, or send a token")
        return RedirectResponse("/login", HTTPStatus.SEE_OTHER)
    given = request.headers.get(CSRF_HEADER, "").encode()
    if request.method not in READING and not hmac.compare_digest(given, session.csrf.encode()):
        return refusal(HTTPStatus.FORBIDDEN, "this page is out of date; reload it")
    request.state.caller = Caller(f"{session.administrator.name} (console)", session)
    return None


def _unknown(problem: str) -> Response:
    return refusal(HTTPStatus.UNAUTHORIZED, problem, {"WWW-Authenticate": "Bearer"})
