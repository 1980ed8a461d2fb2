"""Schedules, groups and holidays. POST adds one, and PUT replaces the one of that name."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter

from palmgate_device.console.api.shapes import BlankIsNone, OptionalDay, Shape
from palmgate_device.console.context import Office
from palmgate_device.records.access import Holiday
from palmgate_device.records.rules import Group

router = APIRouter(tags=["rules"])


class Hours(Shape):
    name: str
    hours: str
    """Such as `Mon-Fri 08:00-18:00; Sat 22:00-06:00`."""
    on_holidays: bool = False


class NewGroup(Shape):
    name: str
    schedule: Annotated[str | None, BlankIsNone]
    """Null lets its members in at any time."""


class NewHoliday(Shape):
    first: date
    last: OptionalDay = None
    name: str = ""


@router.get("/schedules")
def list_schedules(office: Office) -> list[Hours]:
    found = office.records.rules.schedules()
    return [Hours(name=each.name, hours=each.hours, on_holidays=each.on_holidays) for each in found]


@router.post("/schedules", status_code=204)
def add_schedule(body: Hours, office: Office) -> None:
    with office.records.transaction():
        office.records.rules.refuse_taken("schedule", body.name)
        set_schedule(body, office)


@router.put("/schedules", status_code=204)
def set_schedule(body: Hours, office: Office) -> None:
    office.rules.set_schedule(body.name, body.hours, body.on_holidays)


@router.delete("/schedules", status_code=204)
def remove_schedule(name: str, office: Office) -> None:
    office.rules.remove_schedule(name)


@router.get("/groups")
def list_groups(office: Office) -> list[Group]:
    return office.records.rules.groups()


@router.post("/groups", status_code=204)
def add_group(body: NewGroup, office: Office) -> None:
    with office.records.transaction():
        office.records.rules.refuse_taken("group", body.name)
        set_group(body, office)


@router.put("/groups", status_code=204)
def set_group(body: NewGroup, office: Office) -> None:
    office.rules.set_group(body.name, body.schedule)


@router.delete("/groups", status_code=204)
def remove_group(name: str, office: Office) -> None:
    office.rules.remove_group(name)


@router.get("/holidays")
def list_holidays(office: Office) -> list[Holiday]:
    return office.records.rules.holidays()


@router.post("/holidays", status_code=204)
def add_holiday(body: NewHoliday, office: Office) -> None:
    office.rules.add_holiday(body.first, body.last, body.name)


@router.delete("/holidays", status_code=204)
def remove_holiday(first: date, office: Office) -> None:
    office.rules.remove_holiday(first)
