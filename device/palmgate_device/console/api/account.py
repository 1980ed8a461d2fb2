"""Logging in, administrators and tokens."""

from fastapi import APIRouter, Request, Response

from palmgate.errors import InputError
from palmgate.store.people import folded_name
from palmgate_device.console.accounts import Administrator, NotLoggedInError
from palmgate_device.console.admission import COOKIE, bearer
from palmgate_device.console.api.shapes import Shape
from palmgate_device.console.context import Actor, Console, Site
from palmgate_device.records.vocabulary import Event

router = APIRouter(tags=["account"])


class LogIn(Shape):
    name: str
    password: str


class NewPassword(Shape):
    current: str
    new: str


class NewToken(Shape):
    name: str
    read_only: bool = True


class IssuedToken(Shape):
    token: str
    """It can't be shown again."""


@router.post("/login", status_code=204)
def log_in(body: LogIn, console: Site, request: Request, response: Response) -> None:
    administrator = _checked(console, request, body.name, body.password)
    _start_session(console, administrator, response)
    console.note(f"{administrator.name} (console)", Event.LOGGED_IN, f"from {_address(request)}")


@router.post("/setup", status_code=204)
def set_up(body: LogIn, console: Site, request: Request, response: Response) -> None:
    """Make an administrator. The bearer token is the one that `palmgate console setup` printed."""
    administrator = console.accounts.set_up(bearer(request), body.name, body.password)
    _start_session(console, administrator, response)
    console.note(f"{administrator.name} (console)", Event.ACCOUNTS_CHANGED, "administrator set up")


@router.post("/account/logout", status_code=204)
def log_out(console: Site, request: Request, response: Response) -> None:
    console.sessions.end(request.cookies[COOKIE])
    response.delete_cookie(COOKIE)


@router.put("/account/password", status_code=204)
def change_password(
    body: NewPassword, console: Site, actor: Actor, request: Request, response: Response
) -> None:
    """Change your own password, which ends your other sessions."""
    name = request.state.caller.session.administrator.name
    try:
        _checked(console, request, name, body.current)
    except NotLoggedInError as error:
        raise InputError("that is not your current password") from error
    _start_session(console, console.accounts.set_password(name, body.new), response)
    console.note(actor, Event.ACCOUNTS_CHANGED, "password changed")


@router.delete("/account/administrators", status_code=204)
def remove_administrator(name: str, console: Site, actor: Actor, request: Request) -> None:
    if folded_name(name) == folded_name(request.state.caller.session.administrator.name):
        raise InputError("you can't remove your own account; ask another administrator")
    console.accounts.remove_administrator(name)
    console.note(actor, Event.ACCOUNTS_CHANGED, f"administrator {name!r} removed")


@router.post("/account/tokens", status_code=201)
def add_token(body: NewToken, console: Site, actor: Actor) -> IssuedToken:
    token = console.accounts.add_token(body.name, body.read_only)
    console.note(actor, Event.ACCOUNTS_CHANGED, f"token {body.name!r} made")
    return IssuedToken(token=token)


@router.delete("/account/tokens", status_code=204)
def revoke_token(name: str, console: Site, actor: Actor) -> None:
    console.accounts.revoke_token(name)
    console.note(actor, Event.ACCOUNTS_CHANGED, f"token {name!r} revoked")


def _checked(console: Console, request: Request, name: str, password: str) -> Administrator:
    try:
        with console.throttle.attempt(_address(request), name):
            return console.accounts.check_password(name, password)
    except NotLoggedInError:
        # The name is left out, since people type their password there by mistake.
        if count := console.throttle.failures_to_report():
            console.note("", Event.LOG_IN_FAILED, f"tries: {count}, last from {_address(request)}")
        raise


def _start_session(console: Console, administrator: Administrator, response: Response) -> None:
    secret = console.sessions.start(administrator)
    response.set_cookie(
        COOKIE, secret, secure=console.settings.tls, httponly=True, samesite="strict"
    )


def _address(request: Request) -> str:
    return request.client.host if request.client else "unknown"
