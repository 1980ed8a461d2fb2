"""Commands and the console's API against a running terminal."""

from starlette.testclient import TestClient
from typer.testing import CliRunner

from palmgate.config import Config
from palmgate_device.cli.main import app as command_line
from palmgate_device.console.demo.site import visited_terminal
from palmgate_device.console.demo.visitors import VisitorCamera
from palmgate_device.console.screen import screen_app
from support.office import PASSPHRASE, add_cardholder, opened_office
from support.waiting import eventually


def run(data_dir, *arguments):
    arguments = ["--data-dir", *map(str, (data_dir, *arguments))]
    return CliRunner().invoke(command_line, arguments, PASSPHRASE, catch_exceptions=False).stdout


def test_a_running_terminal_and_console_take_up_a_restored_key(admin, console, tmp_path):
    with opened_office(tmp_path / "old device") as office:
        _, code = add_cardholder(office, "Ada", "1001")
    run(tmp_path / "old device", "backup", tmp_path / "file")
    screen = TestClient(screen_app(console), "http://localhost:8081")

    with visited_terminal(
        console.data_dir, Config({"console": {"enabled": False}}), VisitorCamera()
    ):
        assert "Wrote" in run(console.data_dir, "backup", tmp_path / "while running")
        assert "Restored" in run(console.data_dir, "restore", tmp_path / "file")
        eventually(lambda: admin.get("/api/status").json()["screen"]["prompt"] == "ready")
        for key in f"{code}#*":
            screen.post("/key", json={"key": key})
        (attempt,) = eventually(lambda: admin.get("/api/log?event=attempt").json())
        assert attempt["person"] == "Ada"

        assert admin.post("/api/people/1/enrolment", json={"consent": True}).is_success
        screen.post("/key", json={"key": "*"})
        eventually(lambda: admin.get("/api/enrolment").json()["progress"]["stage"] == "failed")


def test_the_command_line_revokes_tokens_and_log_ins_at_once(admin, visitor, console):
    token = run(console.data_dir, "console", "token", "Payroll").strip()
    script = visitor(headers={"Authorization": f"Bearer {token}"})
    assert "read-only token" in run(console.data_dir, "console", "list")
    assert script.get("/api/people").is_success
    run(console.data_dir, "console", "revoke", "payroll")
    run(console.data_dir, "console", "remove", "morgan")
    assert script.get("/api/people").status_code == admin.get("/api/people").status_code == 401
