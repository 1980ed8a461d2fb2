"""`palmgate schedules`, `groups` and `holidays`: when people may enter."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import typer

from palmgate.errors import InputError
from palmgate_device.cli.common import AsJson, Name, say, say_json, say_table
from palmgate_device.cli.office import day, operations

app = typer.Typer()
schedules = typer.Typer(help="List and set weekly hours.")
groups = typer.Typer(help="List and set groups, each with a schedule.")
holidays = typer.Typer(help="List and add days on which schedules are closed.")
app.add_typer(schedules, name="schedules")
app.add_typer(groups, name="groups")
app.add_typer(holidays, name="holidays")

Day = Annotated[str, typer.Argument(metavar="DATE")]


@schedules.callback(invoke_without_command=True)
def list_schedules(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        with operations(context.obj) as office:
            rows = [
                {"name": each.name, "hours": each.hours, "on_holidays": each.on_holidays}
                for each in office.records.rules.schedules()
            ]
        _say_rows(rows, as_json, "No schedules yet: `palmgate schedules set NAME HOURS`.")


@schedules.command("set")
def set_schedule(
    context: typer.Context,
    name: Name,
    hours: Annotated[list[str], typer.Argument(help="Such as 'Mon-Fri 08:00-18:00'.")],
    on_holidays: Annotated[bool, typer.Option("--on-holidays", help="Open then too.")] = False,
) -> None:
    """Add a schedule, or replace its hours."""
    # Without quotation marks, the days and their times arrive as separate arguments.
    text = "".join(f"{each}; " if _ends_line(each) else f"{each} " for each in hours)
    with operations(context.obj) as office:
        schedule = office.rules.set_schedule(name, text, on_holidays)
    say(f"{name}: {schedule.hours}")


@schedules.command("remove")
def remove_schedule(context: typer.Context, name: Name) -> None:
    """Remove a schedule that no group uses."""
    with operations(context.obj) as office:
        office.rules.remove_schedule(name)
    say(f"Removed the schedule {name}.")


@groups.callback(invoke_without_command=True)
def list_groups(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        with operations(context.obj) as office:
            rows = [vars(each) for each in office.records.rules.groups()]
        _say_rows(rows, as_json, "No groups yet: `palmgate groups set NAME --schedule SCHEDULE`.")


@groups.command("set")
def set_group(
    context: typer.Context,
    name: Name,
    schedule: Annotated[str | None, typer.Option(help="When its members may enter.")] = None,
    any_time: Annotated[bool, typer.Option("--any-time", help="No schedule.")] = False,
) -> None:
    """Add a group, or change its schedule."""
    if any_time == (schedule is not None):
        raise InputError("give either --schedule SCHEDULE or --any-time")
    with operations(context.obj) as office:
        office.rules.set_group(name, schedule)
    say(f"{name}: {schedule or 'any time'}")


@groups.command("remove")
def remove_group(context: typer.Context, name: Name) -> None:
    """Remove a group that has no members."""
    with operations(context.obj) as office:
        office.rules.remove_group(name)
    say(f"Removed the group {name}.")


@holidays.callback(invoke_without_command=True)
def list_holidays(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        with operations(context.obj) as office:
            found = office.records.rules.holidays()
        rows = [{key: str(value) for key, value in vars(each).items()} for each in found]
        _say_rows(rows, as_json, "No holidays yet: `palmgate holidays add DATE`.")


@holidays.command("add")
def add_holiday(
    context: typer.Context,
    first: Day,
    name: Annotated[str, typer.Argument()] = "",
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Its last day.")] = None,
) -> None:
    """Add a holiday of one day or more."""
    from palmgate_device.records.dates import parse_date

    with operations(context.obj) as office:
        holiday = office.rules.add_holiday(parse_date(first), day(until), name)
    say(f"Schedules are closed from {holiday.first} to {holiday.last}, both included.")


@holidays.command("remove")
def remove_holiday(context: typer.Context, first: Day) -> None:
    """Remove the holiday that starts on a date."""
    from palmgate_device.records.dates import parse_date

    with operations(context.obj) as office:
        office.rules.remove_holiday(parse_date(first))
    say("Removed the holiday.")


def _ends_line(argument: str) -> bool:
    return any(map(str.isdigit, argument)) and "-" in argument and not argument.endswith(",")


def _say_rows(rows: Sequence[Mapping[str, object]], as_json: bool, if_none: str) -> None:
    if as_json:
        say_json(rows)
    elif rows:
        header = [key.replace("_", " ") for key in rows[0]]
        say_table(header, [[_cell(value) for value in row.values()] for row in rows])
    else:
        say(if_none)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)
