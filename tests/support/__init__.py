"""What the tests share."""

import csv
import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"
EXAMPLES = ROOT / "deploy" / "examples"


def real_set(name):
    """The folder of a research data set. Skips the test without it."""
    if not (DATA / name / "index.csv").exists():
        pytest.skip(f"needs the research images in ../shared/data/{name}")
    return DATA / name


def real_hands(name, count=None):
    """The first hands of a data set, as {hand: {"enroll": [paths], "probe": [paths]}}."""
    folder, hands = real_set(name), {}
    with (folder / "index.csv").open() as index:
        for row in csv.DictReader(index):
            roles = hands.setdefault(row["hand"], {"enroll": [], "probe": []})
            roles[row["role"]].append(folder / row["path"])
    return dict(list(hands.items())[:count])


def program(name):
    """The path of a system program. Skips the test without it, except in CI."""
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the program {name}")
    return path
