"""What the console and the door screen share: templates, static files and the form of errors."""

from datetime import date
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.exceptions import HTTPException

from palmgate.errors import EnrolmentError, InputError, PalmgateError, UnknownPersonError
from palmgate_device.console.accounts import NotLoggedInError
from palmgate_device.console.context import Console
from palmgate_device.console.guard import refusal
from palmgate_device.console.sessions import TooManyTriesError
from palmgate_device.words import counted

_HERE = Path(__file__).parent
_STATUSES = {
    InputError: HTTPStatus.BAD_REQUEST,
    NotLoggedInError: HTTPStatus.UNAUTHORIZED,
    UnknownPersonError: HTTPStatus.NOT_FOUND,
    EnrolmentError: HTTPStatus.CONFLICT,
    TooManyTriesError: HTTPStatus.TOO_MANY_REQUESTS,
}


def sentence(text: str) -> str:
    """Errors are written to follow 'error: '."""
    return text[:1].upper() + text[1:]


def day(when: date) -> str:
    """A date that reads the same in every country."""
    return f"{when.day} {when:%b %Y}"


templates = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {"sentence": sentence, "counted": counted, "day": day}


def page(request: Request, name: str, code: int = HTTPStatus.OK, /, **values: Any) -> Response:
    caller = getattr(request.state, "caller", None)
    shared = {
        "door": request.app.state.console.door_settings,
        "demo": request.app.state.demo,
        "session": caller and caller.session,
    }
    return HTMLResponse(templates.get_template(f"{name}.html").render(shared | values), code)


def new_app(console: Console, error_pages: bool, **options: Any) -> FastAPI:
    """An app with no routes but its static files. FastAPI's own pages load from other hosts."""
    app = FastAPI(docs_url=None, redoc_url=None, redirect_slashes=False, **options)
    app.state.console, app.state.demo = console, None
    app.mount("/static", StaticFiles(directory=_HERE / "static"))
    for kind in (PalmgateError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, partial(_answer, error_pages))
    return app


def _answer(error_pages: bool, request: Request, error: Exception) -> Response:
    code, problem = _explained(error)
    if error_pages and not request.scope["path"].startswith(("/api/", "/static/")):
        return page(request, "error", code, problem=problem)
    wait = {"Retry-After": str(error.seconds)} if isinstance(error, TooManyTriesError) else None
    return refusal(code, problem, wait)


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        missing = error.status_code == HTTPStatus.NOT_FOUND
        return error.status_code, "there is nothing at this address" if missing else error.detail
    if isinstance(error, RequestValidationError):
        # FastAPI's own answer repeats the input, which may be a password.
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            return HTTPStatus.BAD_REQUEST, f"the body is not JSON, at character {first['loc'][-1]}"
        where = ".".join(map(str, first["loc"][1:] or first["loc"]))
        return HTTPStatus.BAD_REQUEST, f"{where.encode(errors='replace').decode()}: {first['msg']}"
    codes = (code for kind, code in _STATUSES.items() if isinstance(error, kind))
    return next(codes, HTTPStatus.SERVICE_UNAVAILABLE), str(error)
