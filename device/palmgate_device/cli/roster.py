"""The `palmgate people` commands that carry records in or out: rosters, exports and panels."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from palmgate.errors import InputError
from palmgate_device.cli.common import Name, say, say_table, warn
from palmgate_device.cli.office import choice, new_file, operations
from palmgate_device.words import counted

app = typer.Typer()


@app.command()
def panel(
    context: typer.Context,
    name: Name,
    facility: Annotated[int | None, typer.Argument()] = None,
    number: Annotated[int | None, typer.Argument()] = None,
    layout: Annotated[
        str, typer.Option("--format", help="h10301 (26 bits), h10306 (34) or h10304 (37).")
    ] = "h10301",
    remove: Annotated[bool, typer.Option("--remove", help="Withdraw it.")] = False,
) -> None:
    """Set the credential that is sent to an OSDP access panel."""
    from palmgate_device.records.panel import PanelCredential, PanelFormat

    credential = None
    if not remove:
        if facility is None or number is None:
            raise InputError("give the facility code and the card number, or --remove")
        credential = PanelCredential(choice(PanelFormat, layout), facility, number)
    with operations(context.obj) as office:
        office.people.set_panel(name, credential)
    say(f"{name} has {'a' if credential else 'no'} panel credential now.")


@app.command()
def export(
    context: typer.Context,
    name: Name,
    file: Annotated[Path | None, typer.Argument(help="Without it, they are printed.")] = None,
    samples: Annotated[bool, typer.Option("--samples", help="Include the hand images.")] = False,
) -> None:
    """Give a person's own records, as JSON."""
    target = new_file(file) if file else nullcontext(sys.stdout.buffer)
    with operations(context.obj) as office, target as output:
        output.write(json.dumps(office.exports.person(name, samples), indent=2).encode() + b"\n")
    if file:
        say(f"Wrote {file}.")


@app.command("import")
def import_roster(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="CSV with a name column.")],
    preview: Annotated[bool, typer.Option("--preview", help="Change nothing.")] = False,
    dates: Annotated[
        str | None, typer.Option(help="day-first or month-first, for dates like 01/02/2027.")
    ] = None,
) -> None:
    """Add and update people from a spreadsheet."""
    from palmgate_device.operations.roster import MAX_ROSTER_BYTES
    from palmgate_device.records.dates import DateOrder

    with file.open("rb") as opened:
        content = opened.read(MAX_ROSTER_BYTES + 1)
    with operations(context.obj) as office:
        plan = office.roster.plan(content, str(file), choice(DateOrder, dates) if dates else None)
        if plan.ignored_columns:
            warn(f"These columns are ignored: {', '.join(plan.ignored_columns)}")
        for row in plan.errors:
            warn(f"{file}, line {row.line}: {row.error}")
        if plan.errors:
            raise InputError(f"nothing was imported; mend {counted(len(plan.errors), 'row')}")
        if preview:
            rows = [row.described() for row in plan.rows]
            say_table(list(rows[0]), [list(row.values()) for row in rows])
        else:
            office.roster.apply(plan)
    counts = f"{counted(len(plan.rows), 'row')}: {plan.new:,} new"
    say(f"Would import {counts}." if preview else f"Imported {counts}.")
