"""`palmgate eval` and `palmgate calibrate`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from palmgate.errors import InputError
from palmgate_device.cli.common import AsJson, Site, say, say_json, say_table, warn
from palmgate_device.words import counted

if TYPE_CHECKING:
    from palmgate.evaluation.conditions import Condition
    from palmgate.evaluation.workers import Progress

app = typer.Typer()

Folder = Annotated[
    Path,
    typer.Argument(metavar="DATASET", help="A folder with an index.csv, or a sub-folder per hand."),
]
Cropped = Annotated[bool, typer.Option("--cropped", help="The images are crops already.")]
Hands = Annotated[int | None, typer.Option(min=2, metavar="N", help="Take the first N hands.")]
_CONDITIONS = "clean, blurred, darkened, overexposed, noisy, compressed, halved, webcam or dirty"


@app.command("eval")
def evaluate_command(
    context: typer.Context,
    folder: Folder,
    cropped: Cropped = False,
    hands: Hands = None,
    as_json: AsJson = False,
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write every score to this file.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write an HTML report into this folder.")
    ] = None,
    compare: Annotated[
        list[Path] | None, typer.Option(metavar="CONFIG", help="Evaluate this config as well.")
    ] = None,
    condition: Annotated[
        str, typer.Option(metavar="NAME", help=f"Spoil every image first: {_CONDITIONS}.")
    ] = "clean",
) -> None:
    """Measure error rates on labelled images or videos."""
    from palmgate.config import load_config
    from palmgate.evaluation.dataset import INDEX_FILE, load_dataset
    from palmgate.evaluation.scoring import evaluate
    from palmgate.evaluation.summary import summarise, write_scores

    site: Site = context.obj
    configs = [site.config(), *map(load_config, compare or [])]
    dataset, spoilt = load_dataset(folder, cropped, hands), _condition(condition)
    # Whatever can go wrong with the outputs does so now, and not after an hour's work.
    if report:
        from palmgate.evaluation.report import write_report

        report.mkdir(parents=True, exist_ok=True)
    if scores:
        if scores.name.lower() == INDEX_FILE and scores.parent.samefile(folder):
            raise InputError(f"{scores}: that is the data set's index; name another file")
        scores.open("a").close()
    with _progress_bars() as progress:
        runs = [evaluate(config, dataset, site.data_dir, spoilt, progress) for config in configs]
    first, *others = summaries = [summarise(run) for run in runs]
    if scores:
        write_scores(runs[0], scores)
    page = write_report(runs, summaries, report) if report else None
    if not cropped and first.refused.get("no_hand", 0) > first.images / 2:
        warn("Most images show no whole hand. If they are crops already, say --cropped.")
    if as_json:
        say_json({**asdict(first), "compared": [asdict(other) for other in others]})
        return
    say(f"{dataset.name}: {counted(first.hands, 'hand')}, {counted(first.probes, 'probe')}")
    for summary in summaries:
        say()
        say_table(["Config", summary.config], [list(line) for line in summary.lines()])
    if page:
        say()
        say(f"Report: {page}")


@app.command("calibrate")
def calibrate_command(
    context: typer.Context,
    folder: Folder,
    cropped: Cropped = False,
    hands: Hands = None,
    pairs: Annotated[
        int, typer.Option(min=1000, metavar="N", help="Compare at most N pairs of images.")
    ] = 100_000,
    condition: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Also count with spoilt images: {_CONDITIONS}."),
    ] = None,
) -> None:
    """Map the config's scores to false-accept rates, so that it can decide."""
    from palmgate.calibration import save_calibration
    from palmgate.evaluation.calibrate import Survey, calibrate
    from palmgate.evaluation.dataset import load_dataset
    from palmgate.pipeline import Pipeline

    site: Site = context.obj
    config, dataset = site.config(), load_dataset(folder, cropped, hands)
    conditions = dict.fromkeys(map(_condition, ["clean", *(condition or [])]))
    with _progress_bars() as progress:
        made = calibrate(config, [Survey(dataset, each, pairs) for each in conditions], progress)
    pipeline = Pipeline(config)
    path = save_calibration(made, pipeline, site.data_dir)
    say(f"Calibrated {pipeline.name}; saved as {path}")
    for curve in made.curves:
        say(
            f"{curve.source}: {curve.pairs:,} pairs of different hands. Rates down to "
            f"{10 ** -curve.nines[-1]:.0e} are counted; lower ones are extrapolated."
        )
    if len(made.weights) > 1:
        say(f"Extractors' weights: {', '.join(f'{weight:.3f}' for weight in made.weights)}")


def _condition(name: str) -> "Condition":
    from palmgate.evaluation.conditions import Condition

    try:
        return Condition(name.lower())
    except ValueError:
        raise InputError(f"--condition: no condition {name!r}; use {_CONDITIONS}") from None


@contextmanager
def _progress_bars() -> Iterator["Progress"]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
        task = bars.add_task("Starting", total=None)

        def show(stage: str, done: int, total: int) -> None:
            update = bars.update if done else bars.reset
            update(task, description=escape(stage), completed=done, total=total)

        yield show
