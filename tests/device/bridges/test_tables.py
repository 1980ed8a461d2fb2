import sys

import pytest

from palmgate.config import Config
from palmgate.errors import ConfigError
from palmgate_device.bridges.site import open_bridges

pytestmark = pytest.mark.bridge

BROKER = {"host": "broker.example", "id": "front"}
KEY = "8f1e6b20c4d7a9355e02b6f1d8437a9c"


def reader(tmp_path, key):
    (tmp_path / "key").write_text(key)
    table = {"device": tmp_path / "rs485", "key_file": tmp_path / "key"}
    return open_bridges(Config({"osdp": table}))[0]


def test_every_bridge_is_off_by_default():
    assert open_bridges(Config()) == []


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        ({"host": "broker.example"}, "mqtt.id"),
        (BROKER | {"id": "a/#"}, "mqtt.id"),
        (BROKER | {"prefix": "a/+"}, "mqtt.prefix"),
        (BROKER | {"host": "mqtt://broker.example"}, "mqtt.host"),
        (BROKER | {"password": "x"}, "password_file"),
        (BROKER | {"remote_unlock": True}, "anyone on the network"),
        (
            BROKER | {"remote_unlock": True, "tls": False, "username": "a", "password_file": "p"},
            "anyone on the network",
        ),
        (BROKER | {"username": "a", "password_file": "missing"}, "missing: No such file"),
        (BROKER | {"ca_file": __file__}, "not a usable PEM"),
    ],
)
def test_a_bad_mqtt_table_is_refused_with_its_cause(table, problem):
    with pytest.raises(ConfigError, match=problem):
        open_bridges(Config({"mqtt": table}))


@pytest.mark.parametrize(
    "spelling", [f"\ufeff{KEY.upper()}\r\n", f"0x{KEY}", bytes.fromhex(KEY).hex(":"), f" {KEY} "]
)
def test_a_key_may_be_spelt_as_panels_show_it(tmp_path, spelling):
    assert reader(tmp_path, spelling).settings == reader(tmp_path, KEY).settings


@pytest.mark.parametrize(
    "key", ["", KEY[2:], "z" * 32, "0" * 32, "303132333435363738393a3b3c3d3e3f"]
)
def test_a_bad_or_public_key_is_refused_and_not_quoted(tmp_path, key):
    with pytest.raises(ConfigError, match="key") as refusal:
        reader(tmp_path, key)
    assert not key or key not in str(refusal.value)


def test_checking_a_config_leaves_the_serial_port_alone(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("serial.Serial", lambda *where, **_: opened.append(where))
    reader(tmp_path, KEY)
    assert opened == []


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "palmgate_device.bridges.monitoring.bridge", None)
    with pytest.raises(ConfigError, match=r"\[metrics\]"):
        open_bridges(Config({"monitoring": {}}))
