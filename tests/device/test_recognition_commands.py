import json
import subprocess
import sys

import cv2
import pytest

from palmgate.drawn import empty_scene
from support.shots import run_palmgate

NAME = "Zoë [b]O'Neil\x1b[2J"


@pytest.fixture(scope="module")
def run(tmp_path_factory, drawn_set):
    folder = tmp_path_factory.mktemp("site")
    (folder / "hands").symlink_to(drawn_set)
    (folder / "bad.jpg").write_text("not an image")
    cv2.imwrite(str(folder / "empty.png"), empty_scene())

    def run(*arguments):
        return run_palmgate("--data-dir", "data", *arguments, cwd=folder)

    run.folder = folder
    run.enrolled = run("enroll", NAME, "hands/drawn-00/0.jpg", "empty.png", "hands/drawn-00/1.jpg")
    return run


def test_enroll_skips_an_unusable_image_with_a_hint(run):
    assert run.enrolled.returncode == 0
    assert "2 samples" in run.enrolled.stdout and "Zoë [b]O'Neil\\x1b[2J" in run.enrolled.stdout
    assert run.enrolled.stderr.startswith("Skipped empty.png.")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["verify", NAME, "hands/drawn-01/2.jpg"], 1),
        (["verify", NAME, "empty.png"], 3),
        (["verify", NAME, "bad.jpg"], 2),
        (["verify", "nobody", "hands/drawn-00/2.jpg"], 2),
        (["identify", "hands/drawn-00/2.jpg"], 0),
        (["identify", "hands/drawn-01/2.jpg"], 1),
        (["enroll", "ben", "empty.png"], 3),
        (["enroll", "ben", "hands/drawn-01/0.jpg", "bad.jpg"], 2),
        (["--config", "missing.toml", "identify", "empty.png"], 2),
    ],
)
def test_exit_codes_and_one_line_answers(run, arguments, code):
    result = run(*arguments)
    assert result.returncode == code
    assert len((result.stdout + result.stderr).splitlines()) == 1


def test_verify_answers_in_json_and_explains(run):
    result = run(
        "verify", NAME, "empty.png", "hands/drawn-00/2.jpg", "--json", "--explain", "x.png"
    )
    answer = json.loads(result.stdout)
    assert (result.returncode, answer["accepted"], answer["person"]) == (0, True, NAME)
    assert cv2.imread(str(run.folder / "x.png")).shape[1] > 1200


def test_without_images_the_configured_camera_is_used(run):
    (run.folder / "camera.toml").write_text('[capture]\nplugin = "files"\npath = "hands/drawn-02"')
    assert run("--config", "camera.toml", "enroll", "cleo").returncode == 0
    assert "Match: cleo" in run("--config", "camera.toml", "identify").stdout


def test_eval_gives_json_scores_and_a_report(run):
    result = run("eval", "hands", "--hands", 3, "--json", "--scores", "s.csv", "--report", "out")
    summary = json.loads(result.stdout)
    assert (summary["hands"], summary["eer"], summary["rank1"]) == (3, 0, 1)
    assert len((run.folder / "s.csv").read_text().splitlines()) == 1 + 6 * 3
    assert "DET curve" in (run.folder / "out" / "index.html").read_text()


def test_the_demo_runs_and_keeps_nothing(tmp_path):
    result = run_palmgate("--data-dir", tmp_path / "data", "demo")
    assert result.returncode == 0, result.stderr
    assert "drawn" in result.stdout and "Match: cleo" in result.stdout
    assert not any(tmp_path.iterdir())


def test_help_loads_nothing_heavy():
    code = "import sys, palmgate_device.cli.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "cv2", "pydantic", "fastapi", "sqlite_utils"} & set(modules)
