import json
import os
import shutil
import subprocess
import sys
from itertools import islice

import cv2
import pytest

from palmgate.drawn import DrawnHand, empty_scene
from support.shots import run_palmgate, write_video

NAME = "Zoë [b]O'Neil\x1b[2J"


@pytest.fixture(scope="module")
def run(tmp_path_factory, drawn_set):
    folder = tmp_path_factory.mktemp("site")
    (folder / "hands").symlink_to(drawn_set)
    (folder / "bad.jpg").write_text("not an image")
    (folder / "bad.mp4").write_text("not a video")
    write_video(folder / "moving.mp4", list(islice(DrawnHand(0).film(1, 10), 40)))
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
        (["verify", NAME, "bad.mp4"], 2),
        (["verify", NAME, "moving.mp4", "--live"], 0),
        (["identify", "hands/drawn-00/2.jpg", "--live"], 1),
        (["verify", "nobody", "hands/drawn-00/2.jpg"], 2),
        (["identify", "hands/drawn-00/2.jpg"], 0),
        (["identify", "hands/drawn-01/2.jpg"], 1),
        (["enroll", "ben", "empty.png"], 3),
        (["enroll", "ben", "hands/drawn-01/0.jpg", "bad.jpg"], 2),
        (["enroll", "hands/drawn-01/0.jpg", "hands/drawn-01/1.jpg"], 2),
        (["verify", NAME, "empty.png", "--explain", "x.pgm"], 2),
        (["verify", NAME, "empty.png", "--explain", "missing/x.png"], 2),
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


def test_an_explanation_is_private_and_replaces_only_an_explanation(run):
    for _ in range(2):
        assert run("verify", NAME, "hands/drawn-00/2.jpg", "--explain", "y.png").returncode == 0
    assert (run.folder / "y.png").stat().st_mode & 0o777 == 0o600
    before = (run.folder / "empty.png").read_bytes()
    assert run("verify", NAME, "--explain", "empty.png", "hands/drawn-00/2.jpg").returncode == 2
    assert (run.folder / "empty.png").read_bytes() == before


@pytest.mark.parametrize(("closed", "name"), [("stdout", NAME), ("stderr", "nobody")])
def test_a_closed_pipe_is_an_error_and_no_verdict(run, closed, name):
    reading, writing = os.pipe()
    os.close(reading)
    command = ["-um", "palmgate_device", "--data-dir", "data", "verify", name, "empty.png"]
    code = subprocess.call([sys.executable, *command], cwd=run.folder, **{closed: writing})
    os.close(writing)
    assert code == 2


@pytest.mark.parametrize(("folder", "told"), [("", "empty"), ("file", "not a folder")])
def test_a_data_directory_that_is_no_folder_is_refused(tmp_path, folder, told):
    (tmp_path / "file").touch()
    result = run_palmgate("--data-dir", folder, "people", cwd=tmp_path)
    assert result.returncode == 2 and told in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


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
    assert (run.folder / "out" / "index.html").stat().st_mode & 0o777 == 0o600


def test_eval_spares_the_index_and_suggests_cropped(run, tmp_path):
    index = "path,hand,role\n1.png,a,enroll\n2.png,a,probe\n3.png,b,enroll\n"
    (tmp_path / "index.csv").write_text(index)
    for number in "123":
        shutil.copy(run.folder / "empty.png", tmp_path / f"{number}.png")
    assert run("eval", tmp_path, "--scores", tmp_path / "index.csv").returncode == 2
    assert (tmp_path / "index.csv").read_text() == index
    assert "--cropped" in run("eval", tmp_path).stderr


def test_the_demo_runs_and_keeps_nothing(tmp_path):
    result = run_palmgate("--data-dir", tmp_path / "data", "demo")
    assert result.returncode == 0, result.stderr
    assert "drawn" in result.stdout and "Match: cleo" in result.stdout
    assert not any(tmp_path.iterdir())


def test_help_loads_nothing_heavy():
    code = "import sys, palmgate_device.cli.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "cv2", "pydantic", "fastapi", "sqlite_utils"} & set(modules)
