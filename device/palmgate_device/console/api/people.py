"""People, their credentials, and rosters."""

import json
from datetime import date, datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel

from palmgate_device.console.api.shapes import BlankIsNone, OptionalDay, Shape, download
from palmgate_device.console.context import LARGEST_ID, Office, Person
from palmgate_device.operations import Operations
from palmgate_device.records.credentials import Credential
from palmgate_device.records.dates import DateOrder
from palmgate_device.records.panel import PanelCredential, PanelFormat
from palmgate_device.records.profiles import Profile

router = APIRouter(tags=["people"])

PREVIEW_ROWS = 200


class Access(Shape):
    """A field that is left out stays as it is. Null clears a date."""

    groups: tuple[str, ...] = ()
    valid_from: OptionalDay = None
    valid_until: OptionalDay = None
    suspended: bool = False
    card_and_code: bool = False


class NewPerson(Access):
    name: str
    card: str = ""


class Card(Shape):
    number: str


class Code(Shape):
    code: str
    """It can't be shown again."""


class Panel(Shape):
    format: PanelFormat = PanelFormat.H10301
    facility: int
    number: int


class Shown(BaseModel):
    id: int
    name: str
    hands: int
    samples: int
    groups: list[str]
    valid_from: date | None
    valid_until: date | None
    suspended: bool
    card_and_code: bool
    has_code: bool
    has_card: bool
    has_panel_credential: bool
    consent_at: datetime | None
    consent_by: str | None


class Found(Shape):
    total: int
    people: list[Shown]


class RowError(Shape):
    line: int
    name: str
    error: str


class Roster(Shape):
    rows: int
    new: int
    bad_rows: int
    errors: list[RowError]
    """The first of them."""
    preview: list[dict[str, str]]
    """The first good rows, as they were understood."""
    ignored_columns: list[str]


@router.get("/people")
def list_people(
    office: Office,
    search: str = "",
    group: str = "",
    name: Annotated[str, Query(description="Exactly this person.")] = "",
    limit: Annotated[int, Query(ge=1, le=1_000)] = 100,
    offset: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0,
) -> Found:
    records = office.records
    if name:
        found = [office.people.show(name)] if records.people.find(name) else []
        return Found(total=len(found), people=[_shown(office, each) for each in found])
    group_id = records.rules.group_id(group) if group else None
    found = records.profiles.search(search, group_id, limit, offset)
    total = records.profiles.count(search, group_id)
    return Found(total=total, people=[_shown(office, each) for each in found])


@router.post("/people", status_code=201)
def add_person(body: NewPerson, office: Office) -> Shown:
    with office.records.transaction():
        person = office.people.add(body.name)
        if body.card:
            office.people.set_card(person.name, body.card)
        return change_person(body, person, office)


@router.get("/people/{person_id}")
def show_person(person: Person, office: Office) -> Shown:
    return _shown(office, person)


@router.patch("/people/{person_id}")
def change_person(body: Access, person: Person, office: Office) -> Shown:
    given, people, name = body.model_fields_set, office.people, person.name
    with office.records.transaction():
        old = people.show(name)
        if "groups" in given:
            people.set_groups(name, body.groups)
        first = body.valid_from if "valid_from" in given else old.valid_from
        last = body.valid_until if "valid_until" in given else old.valid_until
        people.set_validity(name, first, last)
        if "suspended" in given:
            people.set_suspended(name, body.suspended)
        if "card_and_code" in given:
            people.set_card_and_code(name, body.card_and_code)
        return _shown(office, people.show(name))


@router.delete("/people/{person_id}", status_code=204)
def erase_person(person: Person, office: Office) -> None:
    office.people.remove(person.name)


@router.delete("/people/{person_id}/hands", status_code=204)
def erase_hands(person: Person, office: Office) -> None:
    office.people.remove_hands(person.name)


@router.post("/people/{person_id}/code")
def issue_code(person: Person, office: Office) -> Code:
    return Code(code=office.people.issue_code(person.name))


@router.delete("/people/{person_id}/code", status_code=204)
def withdraw_code(person: Person, office: Office) -> None:
    office.people.withdraw(person.name, Credential.CODE)


@router.put("/people/{person_id}/card", status_code=204)
def set_card(body: Card, person: Person, office: Office) -> None:
    office.people.set_card(person.name, body.number)


@router.delete("/people/{person_id}/card", status_code=204)
def withdraw_card(person: Person, office: Office) -> None:
    office.people.withdraw(person.name, Credential.CARD)


@router.put("/people/{person_id}/panel", status_code=204)
def set_panel_credential(body: Panel, person: Person, office: Office) -> None:
    office.people.set_panel(person.name, PanelCredential(body.format, body.facility, body.number))


@router.delete("/people/{person_id}/panel", status_code=204)
def withdraw_panel_credential(person: Person, office: Office) -> None:
    office.people.set_panel(person.name, None)


@router.post("/people/{person_id}/export")
def export_person(person: Person, office: Office) -> Response:
    """The person's own records. It is a POST because they hold the panel credential."""
    text = json.dumps(office.exports.person(person.name), indent=2)
    return download([text.encode()], f"palmgate-person-{person.id}.json", "application/json")


async def _body(request: Request) -> bytes:
    return await request.body()


@router.post(
    "/roster",
    openapi_extra={"requestBody": {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def import_roster(
    content: Annotated[bytes, Depends(_body)],
    office: Office,
    apply: Annotated[bool, Query(description="Without it, nothing changes.")] = False,
    dates: Annotated[DateOrder | None, BlankIsNone] = None,
) -> Roster:
    plan = office.roster.plan(content, "the roster", dates)
    if apply:
        office.roster.apply(plan)
    errors = plan.errors[:PREVIEW_ROWS]
    return Roster(
        rows=len(plan.rows),
        new=plan.new,
        bad_rows=len(plan.errors),
        errors=[RowError(line=row.line, name=row.name, error=str(row.error)) for row in errors],
        preview=[row.described() for row in plan.rows[:PREVIEW_ROWS] if not row.error],
        ignored_columns=list(plan.ignored_columns),
    )


def _shown(office: Operations, profile: Profile) -> Shown:
    return Shown(**office.exports.plain_profile(profile))
