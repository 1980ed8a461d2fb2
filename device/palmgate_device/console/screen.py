"""The door screen. It has no log-in, so it knows only what the person at the door may."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, FastAPI, Request, Response
from pydantic import Field

from palmgate.errors import PalmgateError
from palmgate_device.console.api.shapes import Shape
from palmgate_device.console.context import Console, Site
from palmgate_device.console.guard import Guard
from palmgate_device.console.web import new_app, page
from palmgate_device.door.view import Prompt, Screen

router = APIRouter()


class Key(Shape):
    key: Annotated[str, Field(pattern=r"^[0-9#*]$")]
    """A digit, # to enter or * to clear."""


@router.get("/")
def screen_page(request: Request) -> Response:
    return page(request, "screen")


@router.get("/state")
def state(console: Site) -> Screen:
    try:
        return console.door.status().screen
    except PalmgateError:
        return Screen(Prompt.OUT_OF_SERVICE, Prompt.OUT_OF_SERVICE.words)


@router.post("/key")
def press(body: Key, console: Site) -> Screen:
    with suppress(PalmgateError):
        enrolment = console.door.status().enrolment
        if body.key == "*" and enrolment and not enrolment.over:
            console.door.cancel_enrolment()  # The person may change their mind, too.
        else:
            console.door.press(body.key)
    return state(console)


def screen_app(console: Console) -> FastAPI:
    app = new_app(console, error_pages=False, openapi_url=None)
    app.include_router(router)
    app.add_middleware(Guard, names=["localhost"], admit=lambda _: None)
    return app
