"""The `palmgate` command: global options, the list of commands, and how errors end it."""

import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

from palmgate.errors import NoUsableHandError, PalmgateError
from palmgate_device.cli import (
    backup,
    console,
    demo,
    doctor,
    evaluate,
    log,
    people,
    plugins,
    recognise,
    rules,
    run,
)
from palmgate_device.cli.common import Exit, Site, warn

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
MODULES = (demo, run, doctor, recognise, evaluate, plugins, people, rules, log, backup, console)
for module in MODULES:
    app.add_typer(module.app)


def _folder(text: str | Path) -> Path:
    """An unset shell variable must not start a second, empty site in the current folder."""
    if not text:
        raise typer.BadParameter("it is empty; name a folder")
    return Path(text)


@app.callback()
def options(
    context: typer.Context,
    config: Annotated[
        Path | None,
        typer.Option(envvar="PALMGATE_CONFIG", metavar="FILE", help="A TOML config file."),
    ] = None,
    data_dir: Annotated[
        Path,
        typer.Option(
            envvar="PALMGATE_DATA_DIR",
            metavar="DIR",
            parser=_folder,
            help="Where enrolments are kept.",
        ),
    ] = platformdirs.user_data_path("palmgate"),  # noqa: B008
) -> None:
    """A door terminal that knows people by their palm or knuckles."""
    context.obj = Site(config, data_dir)


def main() -> None:
    # The matrices are small: more threads only add start-up time and spin on the other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="palmgate")
    except SystemExit as stop:
        # Typer also exits with 1 on a closed pipe or a broken-off prompt. That is no verdict.
        if isinstance(stop.__context__, OSError | typer.Abort):
            sys.exit(Exit.ERROR)
        raise
    except Exception as error:
        # Python's own exit code, 1, would read as "no match", even if only the telling fails.
        with suppress(OSError):
            _tell(error)
        sys.exit(Exit.NO_HAND if isinstance(error, NoUsableHandError) else Exit.ERROR)


def _tell(error: Exception) -> None:
    if isinstance(error, OSError) and error.filename:
        warn(f"error: {error.filename}: {error.strerror}")
    elif isinstance(error, PalmgateError | OSError):
        warn(f"error: {error}")
    else:
        traceback.print_exception(error)
