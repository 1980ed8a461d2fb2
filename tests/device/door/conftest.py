import shutil
from contextlib import ExitStack

import pytest

from support.door import Disk, Door, populate, use_tokens, wired


@pytest.fixture(scope="session")
def populated(tmp_path_factory):
    """A data directory to copy, and its people's codes."""
    folder = tmp_path_factory.mktemp("door") / "data"
    with pytest.MonkeyPatch.context() as patch:
        use_tokens(patch)
        return folder, populate(folder)


@pytest.fixture
def open_door(populated, tmp_path, monkeypatch):
    """Starts a terminal on the test's own data, after stopping the one before."""
    use_tokens(monkeypatch)
    data_dir = shutil.copytree(populated[0], tmp_path / "data")
    with ExitStack() as running:

        def start(config=None, **options):
            running.close()
            return running.enter_context(Door(data_dir, populated[1], config or wired(), **options))

        yield start


@pytest.fixture
def door(open_door):
    return open_door()


@pytest.fixture
def disk(monkeypatch):
    return Disk(monkeypatch)
