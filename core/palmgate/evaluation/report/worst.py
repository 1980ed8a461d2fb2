"""The pairs that a set-up got most wrong, as pictures."""

from dataclasses import dataclass

import cv2
import numpy as np

from palmgate.evaluation.dataset import Entry
from palmgate.evaluation.report.pictures import data_address
from palmgate.evaluation.scoring import Evaluation
from palmgate.values import CORE_SIZE_PX

PAIRS_SHOWN = 6


@dataclass(frozen=True)
class Pair:
    score: float
    accepted: bool
    labels: tuple[str, str]
    pictures: tuple[str, ...]


def worst_pairs(run: Evaluation) -> dict[str, list[Pair]]:
    """The lowest scores of a hand against itself, and the highest against another."""
    scores, genuine, accepted = run.scores, run.genuine, run.accepted
    worst = {}
    for title, chosen, sign in (
        ("Lowest scores of the same hand", genuine, 1),
        ("Highest scores of different hands", ~genuine, -1),
    ):
        places = np.argwhere(chosen & ~np.isnan(scores))
        order = np.argsort(sign * scores[tuple(places.T)], kind="stable")[:PAIRS_SHOWN]
        worst[title] = [
            _pair(run, run.dataset.probes[row], column, scores[row, column], accepted[row, column])
            for row, column in places[order]
        ]
    return worst


def _pair(run: Evaluation, entry: Entry, column: int, score: float, accepted: bool) -> Pair:
    """The probe beside the one of the hand's samples that it is most like."""
    hand, pipeline = run.dataset.hands[column], run.reader.pipeline
    enrolled = [each for each in run.dataset.enrolments if each.hand == hand]
    tried, *references = run.reader([entry, *enrolled])
    probe = tried.probes[-1]
    samples = [
        (source.label, crop, features)
        for source, pictures in zip(enrolled, references, strict=True)
        for reference in pictures.probes
        for crop, features in zip(reference.crops, reference.features, strict=True)
    ]
    labels, others, features = zip(*samples, strict=True)
    pair = pipeline.closest(probe, [crop.part for crop in others], features)
    assert pair is not None
    label, crops = labels[pair[1]], (probe.crops[pair[0]], others[pair[1]])
    cores = (crop.core(*CORE_SIZE_PX[pipeline.trait]) for crop in crops)
    jpegs = (cv2.imencode(".jpg", core)[1].tobytes() for core in cores)
    pictures = tuple(data_address("image/jpeg", jpeg) for jpeg in jpegs)
    return Pair(float(score), bool(accepted), (entry.label, label), pictures)
