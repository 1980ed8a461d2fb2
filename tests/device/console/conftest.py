import pytest
from argon2 import PasswordHasher
from starlette.testclient import TestClient

from palmgate.config import Config
from palmgate_device.console import accounts
from palmgate_device.console.app import console_app
from palmgate_device.console.context import Console
from support.console import log_in
from support.office import clock

__all__ = ["clock"]


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """Building the routes is slow, so tests share them, each with a console of its own."""
    return console_app(Console(tmp_path_factory.mktemp("unused"), Config()))


@pytest.fixture
def console(app, tmp_path, clock, monkeypatch):
    monkeypatch.setattr(accounts, "hasher", PasswordHasher(1, 8, 1))
    config = Config({"door": {"time_zone": "Europe/Berlin"}})
    app.state.console = Console(tmp_path / "data", config, lambda: clock().monotonic)
    return app.state.console


@pytest.fixture
def visitor(app, console):
    def visitor(address="192.0.2.1", **options):
        options = {"follow_redirects": False, "client": (address, 1), **options}
        return TestClient(app, "http://localhost:8080", **options)

    return visitor


@pytest.fixture
def admin(visitor, console):
    with visitor() as client:
        yield log_in(client, console.accounts)
