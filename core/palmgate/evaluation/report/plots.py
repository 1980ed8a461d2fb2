"""The report's plots, each as an SVG picture under its title."""

import io
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from palmgate.errors import PalmgateError
from palmgate.evaluation import metrics
from palmgate.evaluation.report.pictures import data_address
from palmgate.evaluation.scoring import Evaluation
from palmgate.evaluation.summary import Summary
from palmgate.values import Floats

try:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, MaxNLocator
except ImportError as error:
    raise PalmgateError("--report needs matplotlib: run `pip install matplotlib`") from error

# Okabe and Ito's colours, which people with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_SAME, _DIFFERENT, _NEUTRAL = "#009e73", "#cc3355", "#555555"
_DET_TICKS = (1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5)
_RANKS_SHOWN = 20
_PERCENT = FuncFormatter(lambda share, _: f"{100 * share:.6g}%")
_deviate = np.vectorize(NormalDist().inv_cdf, otypes=[float])


def colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def together(runs: Sequence[Evaluation], summaries: Sequence[Summary]) -> dict[str, str]:
    """The plots on which all set-ups share their axes."""
    det = _axes("False accepts", "False rejects")
    roc = _axes("False accepts", "True accepts")
    cmc = _axes("Rank", "Own hand found")
    times = _axes("Median milliseconds (match: against one hand)", "")
    floor = min(_DET_TICKS[2], max(_DET_TICKS[0], 1 / summaries[0].impostor_pairs))
    stages = list(dict.fromkeys(stage for each in summaries for stage in each.milliseconds))
    for number, (run, summary) in enumerate(zip(runs, summaries, strict=True)):
        ink, rates = colour(number), metrics.error_rates(run.scores, run.genuine)
        accepts, rejects = _corners(rates.false_accepts, rates.false_rejects)
        # A rate of zero has no place on these scales, so it is drawn along their edge.
        ends = [_deviate(np.clip(rate, floor, 1 - floor)) for rate in (accepts, rejects)]
        det.plot(*ends, color=ink)
        det.plot(*[_deviate(np.clip(summary.eer, floor, 1 - floor))] * 2, "o", color=ink)
        roc.plot(np.maximum(accepts, floor), 1 - rejects, color=ink)
        found = metrics.cumulative_match(run.scores, run.genuine)[:_RANKS_SHOWN]
        cmc.plot(np.arange(1, len(found) + 1), found, ".-", color=ink)
        height = 0.8 / len(runs)
        spent = [summary.milliseconds.get(stage, 0) for stage in stages]
        places = np.arange(len(stages)) - 0.4 + (number + 0.5) * height
        times.bar_label(times.barh(places, spent, height, color=ink), fmt=" %.2f")
    ticks = [tick for tick in _DET_TICKS if tick >= floor]
    limits = (float(_deviate(floor)) - 0.1, 0.1)
    for axis in (det.xaxis, det.yaxis):
        axis.set_ticks(_deviate(ticks), [_PERCENT(tick) for tick in ticks])
    det.set(xlim=limits, ylim=limits)
    det.plot(limits, limits, ":", color=_NEUTRAL, linewidth=0.8)
    roc.set_xscale("log")
    for axis in (roc.xaxis, roc.yaxis, cmc.yaxis):
        axis.set_major_formatter(_PERCENT)
    cmc.xaxis.set_major_locator(MaxNLocator(integer=True))
    times.set_yticks(range(len(stages)), stages)
    times.invert_yaxis()
    times.margins(x=0.15)
    return {
        "DET curve: lower left is better; dots mark equal error": _picture(det),
        "ROC curve: upper left is better": _picture(roc),
        "CMC curve: higher is better": _picture(cmc),
        "Time by stage: shorter is better": _picture(times),
    }


def apart(run: Evaluation) -> dict[str, str]:
    """The plots on one set-up's own scale of scores."""
    scores, genuine = run.scores, run.genuine
    scored = ~np.isnan(scores)
    if not scored.any():
        return {}
    spread, errors = _axes("Score", "Share of pairs"), _axes("Threshold", "")
    bins = np.histogram_bin_edges(scores[scored], 60).tolist()
    sides = (("Same hand", genuine, _SAME), ("Different hands", ~genuine, _DIFFERENT))
    for label, side, ink in sides:
        shares = np.histogram(scores[side & scored], bins)[0] / side.sum()
        spread.stairs(shares, bins, fill=True, alpha=0.6, color=ink, label=label)
    spread.set_yscale("log")
    rates = metrics.error_rates(scores, genuine)
    thresholds = np.linspace(bins[0], bins[-1], 400)
    places = np.searchsorted(rates.thresholds, thresholds)
    accepts, rejects = rates.false_accepts[places], rates.false_rejects[places]
    errors.plot(thresholds, accepts, color=_DIFFERENT, label="False accepts (FAR)")
    errors.plot(thresholds, rejects, color=_SAME, label="False rejects (FRR)")
    errors.plot(thresholds, 1 - (accepts + rejects) / 2, color=_NEUTRAL, label="Balanced accuracy")
    accepted = run.rule.accepts(thresholds, int(run.samples.max())) if run.rule else np.zeros(0)
    for axes in (spread, errors):
        if accepted.any():
            axes.axvline(thresholds[accepted.argmax()], color="k", ls="--", label="Accepted above")
        axes.yaxis.set_major_formatter(_PERCENT)
        axes.legend(fontsize="small")
    return {"Score histograms": _picture(spread), "Rates against threshold": _picture(errors)}


def _corners(accepts: Floats, rejects: Floats) -> tuple[Floats, Floats]:
    """Drop the points inside level stretches, which are nearly all of a million."""
    steps = np.diff(rejects) != 0
    keep = np.r_[True, steps] | np.r_[steps, True]
    return accepts[keep], rejects[keep]


def _axes(across: str, up: str) -> Axes:
    axes = Figure((5.2, 3.8), layout="constrained").add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e4e4e4")
    axes.set_axisbelow(True)
    return axes


def _picture(axes: Axes) -> str:
    svg = io.BytesIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return data_address("image/svg+xml", svg.getvalue())
