"""The console's pages. They only read; their forms make changes through the API."""

import time
from functools import partial
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response

from palmgate.errors import InputError, PalmgateError, StoreError, UnknownPersonError
from palmgate_device.console.accounts import MIN_PASSWORD_LENGTH
from palmgate_device.console.api.log import LogQuery
from palmgate_device.console.context import Actor, Console, Office, Person, Site
from palmgate_device.console.pictures import form_rows, week_bars
from palmgate_device.console.web import page
from palmgate_device.door.view import Status
from palmgate_device.operations import Operations
from palmgate_device.records.envelope import MIN_PASSPHRASE_LENGTH
from palmgate_device.records.log import Entry, Filter
from palmgate_device.records.moment import local_time
from palmgate_device.records.vocabulary import Reason
from palmgate_device.records.week import DAYS

router = APIRouter()

PAGE_ROWS = 50
LATEST_EVENTS = 8


@router.get("/login")
def log_in_page(request: Request, console: Site) -> Response:
    first = not console.accounts.administrators()
    return page(request, "login", first=first, shortest=MIN_PASSWORD_LENGTH)


@router.get("/")
def status_page(request: Request, console: Site, actor: Actor) -> Response:
    """It shows what it can when the door or the database is down, which is when it matters."""
    events: list[Entry] = []
    problem = ""
    try:
        with console.operations(actor) as office:
            events = office.records.log.read(Filter(), LATEST_EVENTS)
    except StoreError as error:
        problem = str(error)
    values = {"status": _status(console), "events": events, "problem": problem}
    return page(request, "status", **values, **_times(console))


@router.get("/enrol")
def enrol_page(request: Request, office: Office) -> Response:
    return page(request, "enrol", person=None, groups=office.records.rules.groups())


@router.get("/people")
def people_page(
    request: Request,
    office: Office,
    search: str = "",
    group: str = "",
    number: Annotated[int, Query(alias="page", ge=1, le=10**6)] = 1,
) -> Response:
    records, offset = office.records, (number - 1) * PAGE_ROWS
    group_id = records.rules.group_id(group) if group else None
    total = records.profiles.count(search, group_id)

    def link(number: int) -> str:
        return "/people?" + urlencode({"search": search, "group": group, "page": number})

    return page(
        request,
        "people",
        people=records.profiles.search(search, group_id, PAGE_ROWS, offset),
        total=total,
        search=search,
        group=group,
        groups=records.rules.groups(),
        today=records.today(),
        earlier=link(number - 1) if number > 1 else None,
        later=link(number + 1) if offset + PAGE_ROWS < total else None,
    )


@router.get("/people/new")
def new_person_page(request: Request, office: Office) -> Response:
    return page(request, "new_person", groups=office.records.rules.groups())


@router.get("/people/import")
def import_page(request: Request) -> Response:
    return page(request, "import")


@router.get("/people/{person_id}")
def person_page(request: Request, person: Person, office: Office, console: Site) -> Response:
    groups = office.records.rules.groups()
    events = office.records.log.read(Filter(person_id=person.id), LATEST_EVENTS)
    has_panel = "osdp" in console.config.values
    values = {"person": person, "groups": groups, "events": events, "has_panel": has_panel}
    return page(request, "person", **values, **_times(console))


@router.get("/people/{person_id}/enrol")
def enrol_again_page(request: Request, person: Person) -> Response:
    return page(request, "enrol", person=person, groups=[])


@router.get("/schedules")
def schedules_page(request: Request, office: Office, console: Site) -> Response:
    rules = office.records.rules
    return page(
        request,
        "schedules",
        schedules=[(each, week_bars(each), form_rows(each)) for each in rules.schedules()],
        groups=rules.groups(),
        holidays=rules.holidays(),
        days=DAYS,
        **_times(console),
    )


@router.get("/log")
def log_page(
    request: Request, query: Annotated[LogQuery, Query()], office: Office, console: Site
) -> Response:
    events, problem = _events(office, query)
    asked = query.model_dump(exclude_defaults=True, exclude={"before"})
    older = events[PAGE_ROWS:] and urlencode(asked | {"before": events[PAGE_ROWS - 1].id})
    values = {"events": events[:PAGE_ROWS], "problem": problem, "query": query, "older": older}
    return page(request, "log", **values, asked=urlencode(asked), reasons=Reason, **_times(console))


@router.get("/settings")
def settings_page(request: Request, console: Site) -> Response:
    return page(
        request,
        "settings",
        status=_status(console),
        administrators=console.accounts.administrators(),
        tokens=console.accounts.tokens(),
        shortest_password=MIN_PASSWORD_LENGTH,
        shortest_passphrase=MIN_PASSPHRASE_LENGTH,
        **_times(console),
    )


def _events(office: Operations, query: LogQuery) -> tuple[list[Entry], str]:
    """A page and one more, or why the filter can't be used."""
    try:
        return office.records.log.read(query.filter(office), PAGE_ROWS + 1), ""
    except UnknownPersonError:
        return [], f"nobody is named {query.person!r}; type the whole name"
    except InputError as error:
        return [], str(error)


def _status(console: Console) -> Status | None:
    try:
        return console.door.status()
    except PalmgateError:
        return None


def _times(console: Console) -> dict[str, Any]:
    local = partial(local_time, zone=console.door_settings.zone)
    now = local(time.time())
    return {"local": local, "now": now, "today": now.date()}
