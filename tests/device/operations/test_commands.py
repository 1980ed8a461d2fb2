import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from palmgate.errors import InputError
from palmgate_device.cli.main import app
from support.office import PASSPHRASE


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, *more, typed=None):
        arguments = ["--data-dir", "data", *line.split(), *more]
        result = CliRunner().invoke(app, arguments, input=typed, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_setting_up_a_person_and_their_rules(run):
    run("schedules set Office Mon-Fri 8:00-12:00, 13:00-18:00 Sat 9am-1pm")
    run("groups set Staff --schedule office")
    run("holidays add 2027-12-24 Christmas --until 2027-12-26")
    run("people add Ada --group staff --until 2099-01-31")
    run("people validity ada --from 2020-01-01")
    run("people card ada", typed="00123\n")
    run("people card-and-code ada on")
    run("people panel ada 12 3456")
    assert run("people code ada").strip().isdigit()
    assert "Mon-Fri 13:00-18:00; Sat 09:00-13:00" in run("schedules")
    assert json.loads(run("groups --json")) == [
        {"name": "Staff", "schedule": "Office", "members": 1}
    ]
    assert "2027-12-26" in run("holidays")
    assert "card plus code, panel" in run("people show ada")
    assert "active until 2099-01-31" in run("people")
    run("people suspend ada")
    exported = json.loads(run("people export ada"))
    assert exported["panel_credential"] == {"format": "h10301", "facility": 12, "number": 3456}
    assert (exported["person"]["suspended"], exported["person"]["valid_from"]) == (
        True,
        "2020-01-01",
    )


def test_a_mistake_in_adding_someone_adds_nobody(run):
    with pytest.raises(InputError, match="no group named"):
        run("people add Ada --group Stuff")
    assert run("people --json") == "[]\n"


def test_names_cannot_drive_the_terminal(run):
    run("people add", "Ada\x1b[2J")
    assert all("Ada\\x1b[2J" in run(command) for command in ("people", "log"))


def test_a_roster_is_previewed_then_imported(run, tmp_path):
    (tmp_path / "roster.csv").write_text("Name;Until\nAda;01/02/2099\n")
    assert "2099-02-01" in run("people import roster.csv --preview --dates day-first")
    assert run("people --json") == "[]\n"
    run("people import roster.csv --dates day-first")
    assert json.loads(run("people list ad --json"))[0]["valid_until"] == "2099-02-01"


def test_restore_brings_back_a_removed_person_only_when_told(run, tmp_path):
    run("people add Ada")
    run("backup file", typed=PASSPHRASE)
    run("people remove ada")
    assert "Ada" not in run("log") + run("log --csv -")
    with pytest.raises(InputError, match="add --yes"):
        run("restore file", typed=PASSPHRASE)
    assert run("people --json") == "[]\n"
    assert "would bring back:\n  Ada\n" in run("restore file --yes", typed=PASSPHRASE)
    assert "Ada" in run("people")
    assert (tmp_path / "file").stat().st_mode & 0o077 == 0


def test_listing_does_not_load_the_recogniser(tmp_path):
    script = f"""
import sys
from palmgate_device.cli.main import app
for command in ("people", "log"):
    app(["--data-dir", {str(tmp_path)!r}, command], standalone_mode=False)
sys.exit("cv2" in sys.modules or "palmgate.pipeline" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


@pytest.mark.parametrize("command", ["backup", "log --csv", "people export Ada"])
def test_an_export_that_is_refused_is_not_logged_as_done(run, tmp_path, command):
    run("people add Ada")
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match="there already"):
        run(command, "file", typed=PASSPHRASE)
    assert [entry["event"] for entry in json.loads(run("log --json"))] == ["person_added"]
    assert (tmp_path / "file").read_text() == "mine"
