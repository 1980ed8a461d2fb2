"""One self-contained HTML page on which set-ups can be compared."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from palmgate.evaluation.report import plots
from palmgate.evaluation.report.worst import worst_pairs
from palmgate.evaluation.scoring import Evaluation
from palmgate.evaluation.summary import Summary
from palmgate.files import write_private

REPORT_FILE = "index.html"


def write_report(runs: Sequence[Evaluation], summaries: Sequence[Summary], folder: Path) -> Path:
    """Write the page. It shows crops of the data set's hands, so it is as private as they are."""
    pages = Environment(loader=PackageLoader(__name__, "."), autoescape=True)
    pages.undefined = StrictUndefined
    columns = [dict(summary.lines()) for summary in summaries]
    labels = dict.fromkeys(label for column in columns for label in column)
    page = pages.get_template("page.html").render(
        summaries=summaries,
        condition=runs[0].reader.condition,
        figures={
            label: [column.get(label, "") for column in columns]
            for label in labels
            if not label.startswith(" ")
        },
        reasons=sorted({reason for summary in summaries for reason in summary.refused}),
        best=min(summaries, key=lambda summary: summary.eer),
        colours=[plots.colour(number) for number in range(len(runs))],
        together=plots.together(runs, summaries),
        apart=[plots.apart(run) for run in runs],
        worst=[worst_pairs(run) for run in runs],
    )
    path = folder / REPORT_FILE
    write_private(path, page.encode(errors="replace"))
    return path
