"""The log and backups."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from palmgate_device.console.api.shapes import BlankIsNone, OptionalDay, Shape, download
from palmgate_device.console.context import LARGEST_ID, Actor, Office, Site
from palmgate_device.operations import Operations
from palmgate_device.records.log import Filter
from palmgate_device.records.vocabulary import Event, Reason

router = APIRouter(tags=["log and backup"])


class LogQuery(Shape):
    person: str = ""
    event: str = ""
    """One event, or a topic: attempt, door, alarm, system or admin."""
    reason: Annotated[Reason | None, BlankIsNone] = None
    since: OptionalDay = None
    until: OptionalDay = None
    before: int | None = Field(default=None, ge=1, le=LARGEST_ID)
    """Only entries with a lower id, for the next page."""

    def filter(self, office: Operations) -> Filter:
        asked = (self.person.strip(), self.event, self.reason, self.since, self.until)
        return replace(office.exports.log_filter(*asked), before_id=self.before)


class LogPage(LogQuery):
    limit: int = Field(default=50, ge=1, le=1_000)


class Logged(BaseModel):
    id: int
    time: datetime
    clock_doubted: bool
    event: Event
    reason: Reason | None
    person: str | None
    by: str | None
    what: str
    detail: str


class Passphrase(Shape):
    passphrase: str


@router.get("/log")
def read_log(query: Annotated[LogPage, Query()], office: Office) -> list[Logged]:
    """Newest first."""
    entries = office.records.log.read(query.filter(office), query.limit)
    return [Logged(**office.exports.plain_entry(entry)) for entry in entries]


@router.get("/log.csv")
def export_log(query: Annotated[LogQuery, Query()], console: Site, actor: Actor) -> Response:
    with console.operations(actor) as office:
        wanted, name = query.filter(office), f"palmgate-log-{office.records.today()}.csv"

    def chunks() -> Iterator[bytes]:
        with console.operations(actor) as office:
            yield from office.exports.log_csv(wanted)

    return download(chunks(), name, "text/csv")


@router.post("/backup")
def back_up(body: Passphrase, office: Office) -> Response:
    """The same file as `palmgate backup` writes."""
    name = f"palmgate-{office.records.today()}.backup"
    return download(office.exports.backup(body.passphrase), name, "application/octet-stream")
