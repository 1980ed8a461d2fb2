"""An evaluation's figures, and its scores as a file."""

import csv
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from palmgate.evaluation import metrics
from palmgate.evaluation.scoring import NOBODY, Evaluation
from palmgate.tables import as_text


@dataclass(frozen=True)
class Decisions:
    """What the door would have done. Only a calibrated set-up decides."""

    false_accept_rate: float
    """The rate that the config sets."""
    false_rejects: int
    false_accepts: int
    named: int
    """Probes that a 1:N search gave their own hand."""
    misnamed: int
    strangers_named: int
    """Probes that a 1:N search gave a hand while their own was out of the gallery."""


@dataclass(frozen=True)
class Summary:
    """Rates are shares from 0 to 1. A refused image counts as an error."""

    config: str
    recogniser: str
    dataset: str
    hands: int
    images: int
    probes: int
    genuine_pairs: int
    impostor_pairs: int
    eer: float
    eer_interval: tuple[float, float]
    rank1: float
    refused: dict[str, int]
    lost_by_shortlist: int
    decisions: Decisions | None
    milliseconds: dict[str, float]
    """Medians: to find a hand, to extract, and to match against one hand in a batch."""

    def lines(self) -> list[tuple[str, str]]:
        """The figures in words, for the terminal and the report."""
        low, high = self.eer_interval
        interval = f"95% interval {low:.3%} to {high:.3%}" if high else "no pair out of order"
        lines = [
            ("Recogniser", self.recogniser),
            ("Equal error rate", f"{self.eer:.3%} ({interval})"),
            ("Rank-1", f"{self.rank1:.2%}"),
            ("Images refused", _share(sum(self.refused.values()), self.images)),
            *(
                (f"  {hint.replace('_', ' ')}", f"{count:,}")
                for hint, count in self.refused.items()
            ),
        ]
        if (made := self.decisions) is None:
            lines.append(("Decisions", "none: not calibrated; run `palmgate calibrate`"))
        else:
            lines += [
                ("False-accept rate set", f"{made.false_accept_rate:g} per attempt"),
                ("False rejects", _share(made.false_rejects, self.genuine_pairs)),
                ("False accepts", f"{made.false_accepts:,} of {self.impostor_pairs:,}"),
                ("1:N named rightly", _share(made.named, self.genuine_pairs)),
                ("1:N named wrongly", f"{made.misnamed:,} of {self.probes:,}"),
                ("1:N strangers named", f"{made.strangers_named:,} of {self.probes:,}"),
            ]
        lines.append(
            ("1:N lost by the shortlist", _share(self.lost_by_shortlist, self.genuine_pairs))
        )
        return lines + [
            (f"Time to {stage}", f"{ms:.2f} ms") for stage, ms in self.milliseconds.items()
        ]


def summarise(evaluation: Evaluation) -> Summary:
    dataset, trials = evaluation.dataset, evaluation.trials
    scores, genuine = evaluation.scores, evaluation.genuine
    people = np.array([probe.person for probe in dataset.probes])
    hints = Counter([*evaluation.enrolment_hints, *(each.hint for each in trials if each.hint)])
    timed = [trial.seconds for trial in trials if trial.seconds]
    comparable = (genuine & ~np.isnan(scores)).any(axis=1)
    return Summary(
        config=evaluation.name,
        recogniser=evaluation.reader.pipeline.name,
        dataset=dataset.name,
        hands=len(dataset.hands),
        images=len(dataset.enrolments) + len(trials),
        probes=len(trials),
        genuine_pairs=int(genuine.sum()),
        impostor_pairs=int((~genuine).sum()),
        eer=metrics.error_rates(scores, genuine).equal_error_rate,
        eer_interval=metrics.equal_error_interval(scores, genuine, people),
        rank1=float(metrics.cumulative_match(scores, genuine)[0]),
        refused={hint.value: count for hint, count in hints.most_common()},
        lost_by_shortlist=int((comparable & ~np.array([t.shortlisted for t in trials])).sum()),
        decisions=_decisions(evaluation),
        milliseconds={
            stage: 1000 * float(np.median([seconds[stage] for seconds in timed]))
            for stage in (timed[0] if timed else ())
            if stage != "find" or not dataset.cropped
        },
    )


def write_scores(evaluation: Evaluation, path: Path) -> None:
    """One row for each probe against each hand."""
    hands = [as_text(hand) for hand in evaluation.dataset.hands]
    with path.open("w", newline="", encoding="utf-8", errors="surrogateescape") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["probe", "hand", "score", "accepted"])
        for probe, scores, accepted in zip(
            evaluation.dataset.probes, evaluation.scores, evaluation.accepted, strict=True
        ):
            label, cells = as_text(probe.label), np.where(np.isnan(scores), "", scores.astype(str))
            writer.writerows(zip([label] * len(hands), hands, cells, 1 * accepted, strict=True))


def _decisions(evaluation: Evaluation) -> Decisions | None:
    if evaluation.rule is None:
        return None
    genuine, accepted = evaluation.genuine, evaluation.accepted
    named = np.array([trial.named for trial in evaluation.trials])
    right = (named != NOBODY) & genuine[np.arange(len(named)), named]
    return Decisions(
        false_accept_rate=evaluation.rule.false_accept_rate,
        false_rejects=int((genuine & ~accepted).sum()),
        false_accepts=int((~genuine & accepted).sum()),
        named=int(right.sum()),
        misnamed=int(((named != NOBODY) & ~right).sum()),
        strangers_named=sum(trial.named_as_stranger != NOBODY for trial in evaluation.trials),
    )


def _share(count: int, total: int) -> str:
    return f"{count / total:.2%} ({count:,} of {total:,})"
