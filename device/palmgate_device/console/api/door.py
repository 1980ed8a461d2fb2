"""The running terminal: its status, its lock, and enrolment in front of it."""

import base64
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from palmgate.errors import InputError
from palmgate_device.console.api.shapes import Shape
from palmgate_device.console.context import Actor, Person, Site
from palmgate_device.door.view import Progress, Status

router = APIRouter(tags=["door"])


class NewEnrolment(Shape):
    consent: bool
    """The person has agreed to their hand being stored."""
    hands: Literal[1, 2] = 1
    card: bool = False
    """End by asking for their card at the reader."""


class Frame(BaseModel):
    image: str | None = None
    """A data URL, or null while the camera has given nothing."""
    outlines: list[list[tuple[float, float]]] = []
    landmarks: list[tuple[float, float]] = []
    hint: str = ""


class Following(Shape):
    progress: Progress | None
    """The enrolment in progress, or else the last one."""
    prompt: str
    """What the terminal is telling the person."""


@router.get("/status")
def status(console: Site) -> Status:
    return console.door.status()


@router.post("/unlock", status_code=204)
def unlock(console: Site, actor: Actor) -> None:
    """Release the door for its usual time."""
    console.door.unlock(actor)


@router.post("/clock/trust", status_code=204)
def trust_clock(console: Site, actor: Actor) -> None:
    """Confirm that the device's time is right, until it next starts."""
    console.door.trust_clock(actor)


@router.post("/people/{person_id}/enrolment", status_code=204)
def start_enrolment(body: NewEnrolment, person: Person, console: Site, actor: Actor) -> None:
    if not body.consent:
        raise InputError(
            "a hand is enrolled only with consent; they can use card plus code instead"
        )
    console.door.enrol(person.name, actor, hands=body.hands, card=body.card)


@router.get("/enrolment")
def follow_enrolment(console: Site) -> Following:
    now = console.door.status()
    return Following(progress=now.enrolment, prompt=now.screen.text)


@router.delete("/enrolment", status_code=204)
def cancel_enrolment(console: Site) -> None:
    console.door.cancel_enrolment()


@router.get("/preview")
def preview(console: Site) -> Frame:
    """The camera's latest frame. It needs a log-in; a token won't do."""
    if (frame := console.preview()) is None:
        return Frame()
    image = f"data:image/jpeg;base64,{base64.b64encode(frame.jpeg).decode()}"
    return Frame(image=image, outlines=frame.outlines, landmarks=frame.landmarks, hint=frame.hint)
