"""`palmgate log`: read, filter and export the log."""

import sys
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from palmgate_device.cli.common import AsJson, say, say_json, say_table, warn
from palmgate_device.cli.office import choice, day, new_file, operations

app = typer.Typer()

SHOWN_EVENTS = 50


@app.command()
def log(
    context: typer.Context,
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Only theirs.")] = None,
    event: Annotated[
        str | None,
        typer.Option(help="attempt, door, alarm, system or admin; or one event, such as refused."),
    ] = None,
    reason: Annotated[str | None, typer.Option(help="Such as outside_schedule.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="The first day.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The last day.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, help=f"Only the newest: {SHOWN_EVENTS}, or all for CSV."),
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Export to a file, or with - print it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what happened at the door, and why."""
    from palmgate_device.records.vocabulary import Reason

    with operations(context.obj) as office:
        why = choice(Reason, reason) if reason else None
        wanted = office.exports.log_filter(person, event, why, day(since), day(until))
        if csv == Path("-"):
            sys.stdout.buffer.writelines(office.exports.log_csv(wanted, limit))
            return
        if csv:
            with new_file(csv) as output:
                output.writelines(office.exports.log_csv(wanted, limit))
            say(f"Wrote {csv}.")
            return
        newest = office.records.log.stream(wanted)
        entries = list(islice(newest, limit or SHOWN_EVENTS))[::-1]
        if limit is None and next(newest, None):
            warn(f"These are the newest {SHOWN_EVENTS}; --limit shows more.")
    if as_json:
        say_json([office.exports.plain_entry(entry) for entry in entries])
    elif entries:
        rows = [
            [
                f"{office.records.local(each.at):%Y-%m-%d %H:%M:%S}{'?' * each.clock_doubted}",
                each.person or "",
                f"{each.words} ({each.detail})" if each.detail else each.words,
                each.actor,
            ]
            for each in entries
        ]
        say_table(["time", "person", "what happened", "by"], rows)
    else:
        say("No events.")
