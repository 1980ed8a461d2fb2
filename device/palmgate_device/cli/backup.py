"""`palmgate backup` and `palmgate restore`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from palmgate.errors import InputError
from palmgate_device.cli.common import say
from palmgate_device.cli.office import actor, new_file, operations, secret

app = typer.Typer()

File = Annotated[Path, typer.Argument(metavar="FILE")]

_HEADINGS = {
    "removed_people": "Removed people whom it would bring back",
    "removed_cards": "Withdrawn cards and panel credentials that would work again",
    "removed_codes": "Old codes that would work again",
    "removed_hands": "Erased hands that it would bring back",
    "other_access": "People whose suspension, dates, hours or way of entry it would change",
    "lost_people": "People who are not in it, and would be erased",
    "lost_holidays": "Holidays that it would drop or change",
}


@app.command()
def backup(context: typer.Context, file: File) -> None:
    """Save everything in one encrypted file. Asks for a passphrase, or reads it from a pipe."""
    from palmgate.store.database import DATABASE_FILE

    if not (context.obj.data_dir / DATABASE_FILE).exists():
        raise InputError(f"{context.obj.data_dir}: nothing to back up here; check --data-dir")
    passphrase = secret("Passphrase", twice=True)
    with operations(context.obj) as office, new_file(file) as output:
        output.writelines(office.exports.backup(passphrase))
    say(f"Wrote {file}. Keep the passphrase: nothing else opens it.")


@app.command()
def restore(
    context: typer.Context,
    file: File,
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead after listing the changes.")] = False,
) -> None:
    """Put a backup in place of the data, after listing what that would undo."""
    from palmgate_device.control import Control
    from palmgate_device.operations.restore import opened_backup
    from palmgate_device.records.backup import DAMAGED_FOLDER

    data_dir = context.obj.data_dir
    if not file.exists():
        raise InputError(f"{file}: no such file")
    with opened_backup(file, secret("Passphrase"), data_dir) as staged:
        say(f"People in the backup: {staged.people:,}")
        changes = staged.changes()
        for field, names in vars(changes).items():
            if names:
                say(f"{_HEADINGS[field]}:")
            for name in names:
                say(f"  {name}")
        if staged.unreadable:
            say("The present database is damaged, so anyone removed since can't be listed.")
            say(f"It would be moved to {data_dir / DAMAGED_FOLDER}.")
        if not yes and (staged.unreadable or any(vars(changes).values())):
            agreed = sys.stdin.isatty() and typer.confirm("Restore it?")
            if not agreed:
                raise InputError("nothing was restored; to go ahead, add --yes")
        with Control(data_dir).paused():
            if staged.changes() != changes:
                raise InputError(
                    "the records changed meanwhile; nothing was restored, so try again"
                )
            staged.apply(actor())
    say("Restored.")
