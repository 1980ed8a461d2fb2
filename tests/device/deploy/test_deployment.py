import re
import shlex
import subprocess
import sys
import tomllib
from xml.etree import ElementTree

import pytest
import typer
from packaging.requirements import Requirement

from palmgate.config import load_config
from palmgate_device.cli.main import app
from palmgate_device.door.setup import Setup
from support import EXAMPLES, ROOT, program

DEPLOY = ROOT / "deploy"
UNITS = sorted(path for path in (ROOT / "systemd").iterdir() if path.suffix != ".md")
SERVICE = ROOT / "systemd" / "palmgate.service"
RELEASE = "/opt/palmgate/current"


def run(name, *arguments):
    return subprocess.run([program(name), *arguments], capture_output=True, text=True)


def verify(folder, units):
    """systemd wants each program to exist, so the units point at ones that are here."""
    for name, text in units.items():
        text = re.sub(r"=/usr/bin/[\w-]+", "=/bin/true", text.replace(RELEASE, sys.prefix))
        (folder / name).write_text(text)
    paths = [folder / name for name in units]
    return run("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", *paths)


def setting(key):
    return re.findall(rf"^{key}=(.*)$", SERVICE.read_text(), re.MULTILINE)


def test_the_scripts_pass_shellcheck():
    result = run("shellcheck", *DEPLOY.rglob("*.sh"))
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    ("name", "from_the_system"),
    [("default", set()), ("bookworm", {"numpy", "evdev"}), ("trixie", {"numpy", "evdev"})],
)
def test_every_dependency_is_pinned_within_its_range(name, from_the_system):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "constraints" / f"{name}.txt").read_text().splitlines()
    pins = {pin.name: str(pin.specifier).removeprefix("==") for pin in map(Requirement, lines)}
    for needed in map(Requirement, project["dependencies"]):
        assert needed.name in from_the_system or pins[needed.name] in needed.specifier


def test_every_unit_passes_verification(tmp_path):
    result = verify(tmp_path, {unit.name: unit.read_text() for unit in UNITS})
    assert result.returncode == 0, result.stderr


def test_verification_would_catch_a_misspelt_key(tmp_path):
    misspelt = SERVICE.read_text().replace("WatchdogSec", "WatchdogSecs")
    assert verify(tmp_path, {SERVICE.name: misspelt}).returncode != 0


def test_exposure_is_at_most_three_with_the_hardware_allowed():
    result = run("systemd-analyze", "security", "--offline=true", "--threshold=30", SERVICE)
    assert result.returncode == 0, result.stdout
    needed = {
        f"char-{kind} rw" for kind in ("video4linux", "media", "dma_heap", "gpiochip", "input")
    }
    assert needed <= set(setting("DeviceAllow"))
    assert not setting("PrivateDevices") and not setting("ProcSubset")


def test_the_unit_runs_commands_that_exist_and_relocks_after_any_end():
    commands = [shlex.split(line)[1] for line in setting(r"Exec\w+")]
    assert set(commands) <= set(typer.main.get_command(app).commands)
    assert setting("ExecStopPost") == [f"{RELEASE}/bin/palmgate relock"]
    assert (setting("Type"), setting("LimitCORE")) == (["notify"], ["0"])


def test_the_unit_the_command_and_the_installer_use_the_same_paths():
    for assignment in setting("Environment")[0].split():
        name, path = assignment.split("=")
        assert f"export {name}=" in (DEPLOY / "palmgate.sh").read_text()
        assert all(path in (DEPLOY / each).read_text() for each in ("palmgate.sh", "install.sh"))


def test_a_fresh_install_drives_no_pin_and_keeps_models_where_the_service_can_read_them():
    config = load_config(DEPLOY / "palmgate.toml")
    assert Setup.check(config).settings.pins == {}
    assert config.values["roi"]["models"].startswith("/opt/palmgate/")


def test_the_diagram_shows_the_pins_of_the_example():
    from gpiozero.pins.mock import MockFactory

    pins = Setup.check(load_config(EXAMPLES / "door.toml")).settings.pins
    header = MockFactory().board_info.headers["J8"].pins
    labels = " ".join(ElementTree.parse(DEPLOY / "wiring.svg").getroot().itertext())
    shown = {
        int(gpio): int(place) for gpio, place in re.findall(r"GPIO (\d+) \(pin (\d+)\)", labels)
    }
    assert set(shown) == set(pins.values())
    assert all(header[place].name == f"GPIO{gpio}" for gpio, place in shown.items())


@pytest.mark.parametrize("text", ["[door]\nnmae = 'x'", "[roi]\nplugin = 'none such'", "[mqtt]"])
def test_the_installer_stops_at_a_config_that_the_new_release_refuses(tmp_path, text):
    from palmgate.errors import ConfigError
    from palmgate_device.doctor.prepare import prepare

    (tmp_path / "door.toml").write_text(text)
    with pytest.raises(ConfigError):
        prepare(tmp_path / "door.toml")


def test_the_installer_fetches_the_files_of_every_plugin_that_the_door_loads(tmp_path, monkeypatch):
    from palmgate_device.doctor.prepare import prepare
    from palmgate_plugins.liveness import finger_motion
    from palmgate_plugins.roi.palm import PalmFinder

    # Python remembers which classes met a protocol, so the real one must never gain `prepare`.
    class WithFiles(finger_motion.FingerMotion):
        pass

    monkeypatch.setattr(finger_motion, "FingerMotion", WithFiles)
    kinds, fetched = {PalmFinder, WithFiles}, {}
    for kind in kinds:
        monkeypatch.setattr(
            kind, "prepare", lambda self, download: fetched.update({type(self): download}), False
        )
    (tmp_path / "door.toml").touch()
    prepare(tmp_path / "door.toml")
    assert fetched == dict.fromkeys(kinds, True)
