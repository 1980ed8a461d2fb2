import pytest

from palmgate_device.bridges import base


@pytest.fixture(autouse=True)
def problems_show_at_once(monkeypatch):
    monkeypatch.setattr(base, "SETTLE_S", 0)


@pytest.fixture
def broker(tmp_path):
    from support.broker import Broker

    broker = Broker(tmp_path)
    yield broker
    broker.stop()


@pytest.fixture
def panel(tmp_path):
    from support.panel import Panel

    panel = Panel(tmp_path)
    yield panel
    panel.close()
