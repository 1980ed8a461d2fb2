import csv
import shutil
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

from palmgate.config import Config, load_config
from palmgate.drawn import empty_scene
from palmgate.evaluation import calibrate, workers
from palmgate.evaluation.conditions import Condition
from palmgate.evaluation.dataset import load_dataset
from palmgate.evaluation.report import write_report
from palmgate.evaluation.scoring import evaluate
from palmgate.evaluation.summary import summarise, write_scores
from palmgate.values import Frame
from support import EXAMPLES
from support.finders import finder
from support.shots import photo


@pytest.fixture(scope="module")
def run(drawn_set, tmp_path_factory):
    """Four hands: one with a probe that shows nothing, and one whose enrolment shows nothing."""
    folder = tmp_path_factory.mktemp("set")
    for number, name in enumerate(["<b>", "=b", "c", "d"]):
        shutil.copytree(drawn_set / f"drawn-0{number}", folder / name)
    for empty in ("c/3.jpg", "d/0.jpg", "d/1.jpg"):
        cv2.imwrite(str(folder / empty), empty_scene())
    return evaluate(Config(), load_dataset(folder))


def test_refusals_count_as_errors(run):
    summary = summarise(run)
    assert (summary.probes, summary.impostor_pairs, sum(summary.refused.values())) == (8, 24, 3)
    assert summary.rank1 == 5 / 8 and summary.eer > 0.2
    made = summary.decisions
    assert (made.false_rejects, made.false_accepts) == (3, 0)
    assert (made.named, made.misnamed, made.strangers_named) == (5, 0, 0)


def test_the_scores_file_says_what_verify_says(run, gate, tmp_path):
    write_scores(run, tmp_path / "scores.csv")
    with (tmp_path / "scores.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["probe", "hand", "score", "accepted"] and len(rows) == 8 * 4
    assert {row["hand"] for row in rows} == {"<b>", "'=b", "c", "d"}
    assert {(row["score"], row["accepted"]) for row in rows if row["hand"] == "d"} == {("", "0")}
    gate.enroll("c", [entry.path for entry in run.dataset.enrolments if entry.hand == "c"])
    for probe, row in zip(run.dataset.probes, rows[2::4], strict=True):
        decision = gate.verify("c", probe.path)
        assert row["accepted"] == str(int(decision.accepted))
        assert float(row["score"] or 0) == pytest.approx(decision.score or 0, rel=1e-3)


def test_several_processes_give_the_same_scores(run, monkeypatch):
    monkeypatch.setattr(workers, "WORTH_A_POOL_ITEMS", 1)
    monkeypatch.setattr(workers, "BATCH_ITEMS", 3)
    np.testing.assert_allclose(evaluate(Config(), run.dataset).scores, run.scores, rtol=1e-3)


def test_the_report_stands_alone_and_labels_stay_text(run, tmp_path):
    runs = [run, evaluate(load_config(EXAMPLES / "palm-sift-sgr.toml"), run.dataset)]
    page = write_report(runs, [summarise(each) for each in runs], tmp_path).read_text()
    assert page.count("src=") == page.count('src="data:') > 20 and "http" not in page
    assert "&lt;b&gt;/" in page and "<b>" not in page
    assert "palm-sift-sgr.toml" in page and "lowest equal error rate" in page


def test_a_set_with_no_usable_image_still_gets_its_report(run, tmp_path):
    def empties(entries, name):
        return tuple(replace(entry, path=entry.path.parents[1] / name) for entry in entries)

    dataset = replace(run.dataset, enrolments=empties(run.dataset.enrolments, "d/0.jpg"))
    nothing = evaluate(Config(), dataset)
    summary = summarise(nothing)
    assert (summary.eer, summary.rank1, summary.decisions.named) == (0.5, 0, 0)
    assert "100.00%" in write_report([nothing], [summary], tmp_path).read_text()


def test_weights_are_shares_of_the_recognition_rates():
    genuine = np.eye(4, dtype=bool)
    always, half = np.eye(4), np.diag([1.0, 1, 0, 0])
    scored = calibrate._Scored("worked", np.dstack([always, half]), genuine, ~genuine)
    assert calibrate._weights([scored]) == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize("condition", list(Condition)[1:])
def test_every_condition_changes_the_image_repeatably(condition):
    (spoilt,), (again,) = (condition.spoil([Frame(photo(0))], False, finder("palm")) for _ in "12")
    assert spoilt.image.dtype == np.uint8 and not np.array_equal(spoilt.image, photo(0))
    assert np.array_equal(spoilt.image, again.image)


def test_ctrl_c_stops_the_workers_without_their_tracebacks(tmp_path):
    (tmp_path / "job.py").write_text(
        """
import os, signal
from palmgate.evaluation import workers

def press_ctrl_c(stage, done, total):
    if done:
        os.killpg(0, signal.SIGINT)

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.sched_getaffinity = lambda _: {0, 1}
    try:
        workers.in_batches(list, range(workers.WORTH_A_POOL_ITEMS), "Working", press_ctrl_c)
    except KeyboardInterrupt:
        print("stopped")
"""
    )
    result = subprocess.run(
        [sys.executable, tmp_path / "job.py"],
        capture_output=True,
        text=True,
        start_new_session=True,
        timeout=60,
    )
    assert (result.stdout, result.stderr) == ("stopped\n", "")
