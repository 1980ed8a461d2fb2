"""The plugin tutorial, followed word for word."""

import re
import shlex
import subprocess
import sys

from support import ROOT
from support.shots import run_palmgate


def test_the_tutorials_plugin_installs_and_verifies_an_earlier_enrolment(tmp_path):
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs" / "plugins.md").read_text(), re.S)
    (tmp_path / "patches").mkdir()
    names = ["patches/palmgate_patches.py", "patches/pyproject.toml", "patches.toml"]
    for name, block in zip(names, blocks, strict=False):
        (tmp_path / name).write_text(block)
    install, *commands = map(shlex.split, blocks[3].splitlines())
    # Into a folder of its own, so that no other test sees the plugin.
    apart = ["--quiet", "--no-build-isolation", "--no-index", "--target", "site"]
    subprocess.run([sys.executable, "-m", *install, *apart], cwd=tmp_path, check=True)

    def run(command):
        return run_palmgate(*command[1:], cwd=tmp_path, PYTHONPATH=tmp_path / "site")

    for command in commands:
        if "calibrate" in command:
            assert "not calibrated" in run(commands[-1]).stderr
        result = run(command)
        assert result.returncode == 0, result.stderr
    assert "Match: ada" in result.stdout
    assert run([*commands[-1][:-1], "hands/drawn-01/2.jpg"]).returncode == 1
    assert "points = 100  # How many corners" in run(["palmgate", "plugins"]).stdout
