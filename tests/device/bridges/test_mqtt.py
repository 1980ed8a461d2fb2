import json
import signal
import time
from datetime import datetime

import jinja2
import pytest

from palmgate_device.bridges.mqtt import bridge, unlock
from palmgate_device.door.view import Alarm, Part
from palmgate_device.records.vocabulary import Event, Reason
from support.bridging import bridged, entry
from support.broker import USER, self_signed
from support.waiting import eventually

pytestmark = pytest.mark.bridge

AVAILABILITY, STATE, EVENT, UNLOCK = (
    f"palmgate/front/{each}" for each in ("availability", "state", "event", "unlock")
)


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(bridge, "RECONNECT_S", (0.1, 0.1))
    # Age alone then refuses no command, however slow the machine.
    monkeypatch.setattr(unlock, "MOST_BEHIND_S", 600)
    monkeypatch.setattr(unlock, "MOST_AHEAD_S", 0)


def door(broker, **changes):
    table = {
        "host": "localhost",
        "id": "front",
        "port": broker.tls_port,
        "ca_file": broker.ca_file,
        "username": USER,
        "password_file": broker.password_file,
    }
    return bridged("mqtt", table | changes)


def online(broker):
    listener = broker.listen()
    eventually(lambda: listener.last(AVAILABILITY) == "online")
    return listener


def entities(listener):
    configs = {each.topic: each.payload for each in list(listener.messages)}
    return {
        topic.split("/")[3]: json.loads(payload)
        for topic, payload in configs.items()
        if topic.startswith("homeassistant/") and payload
    }


def sensors_on(listener):
    """As Home Assistant works it out: each sensor's own template on its own topic."""
    return {
        key
        for key, config in entities(listener).items()
        if "value_template" in config
        and jinja2.Template(config["value_template"], undefined=jinja2.StrictUndefined).render(
            value_json=listener.json(config["state_topic"])[-1]
        )
        == "ON"
    }


def ignored(caplog):
    return [each.getMessage() for each in list(caplog.records) if "ignored" in each.getMessage()]


def test_discovery_describes_sensors_that_follow_the_door(broker):
    with door(broker) as port:
        listener = online(broker)
        eventually(lambda: len(entities(listener)) == 8 and listener.heard(STATE))
        assert sensors_on(listener) == set()
        assert len({config["unique_id"] for config in entities(listener).values()}) == 8
        port.change(
            unlocked=True, door_open=True, alarms=(Alarm.HELD_OPEN,), faults={Part.CAMERA: "hangs"}
        )
        wanted = {"unlocked", "door_open", "held_open", "camera_fault", "fault"}
        eventually(lambda: sensors_on(listener) == wanted)
        port.change(door_open=None)
        eventually(lambda: "door_open" not in entities(listener))
    eventually(lambda: listener.last(AVAILABILITY) == "offline")


def test_an_event_names_the_person_and_the_door_and_nothing_else(broker):
    name = 'Ada "#/+ {{ x }}'
    with door(broker) as port:
        listener = online(broker)
        port.bridge.on_event(entry(Event.CREDENTIAL_SET))
        port.bridge.on_event(entry(Event.REFUSED, name, Reason.EXPIRED, detail="card 4711"))
        (event,) = eventually(lambda: listener.json(EVENT))
        assert event["event_type"] in entities(listener)["access"]["event_types"]
        del event["time"]
        assert event == {
            "event_type": "refused",
            "person": name,
            "door": "Front door",
            "reason": "expired",
        }
        assert not online(broker).heard(EVENT)


def test_after_a_restart_of_the_broker_all_is_back_but_the_grant_that_it_missed(broker):
    with door(broker) as port:
        online(broker)
        broker.stop()
        eventually(lambda: port.bridge.problem)
        port.bridge.on_event(entry(person="Missed"))
        port.change(unlocked=True)
        broker.start()
        listener = online(broker)
        port.bridge.on_event(entry())
        assert [each["person"] for each in eventually(lambda: listener.json(EVENT))] == ["Ada"]
        assert sensors_on(listener) == {"unlocked"}
        assert port.bridge.problem == ""


def test_a_broker_that_stalls_holds_nothing_up(broker):
    with door(broker) as port:
        online(broker)
        broker.process.send_signal(signal.SIGSTOP)
        for _ in range(150):  # Far more than the sockets' buffers take.
            port.bridge.on_event(entry(person="x" * 100_000))
        port.change(unlocked=True)
        assert port.bridge.problem == ""  # Every call returned before the connection timed out.


def test_the_last_will_says_offline_when_the_connection_breaks(broker):
    with door(broker) as port:
        listener = online(broker)
        port.bridge._client.socket().shutdown(2)
        eventually(lambda: listener.heard(AVAILABILITY) == ["online", "offline", "online"])


def test_a_client_certificate_can_stand_in_for_a_password(broker):
    table = {"port": broker.certificate_port, "username": None, "password_file": None}
    with door(broker, certificate=broker.client_certificate, **table) as port:
        online(broker)
        assert port.bridge.problem == ""


def test_a_wrong_password_certificate_or_name_is_told_and_nothing_is_sent(broker, tmp_path):
    listener = broker.listen()
    (tmp_path / "wrong").write_text("battery staple")
    for changes, cause in [
        ({"password_file": tmp_path / "wrong"}, "Not authorized"),
        ({"ca_file": self_signed(tmp_path / "other.pem")}, "certificate verify failed"),
        ({"host": "127.0.0.1"}, "mismatch"),
    ]:
        with door(broker, **changes) as port:
            eventually(lambda: cause in port.bridge.problem)  # noqa: B023
    assert listener.messages == []


def test_remote_unlock_is_off_unless_enabled(broker):
    with door(broker) as port:
        listener = online(broker)
        listener.publish(UNLOCK, str(time.time()))
        port.bridge.on_event(entry())
        eventually(lambda: listener.heard(EVENT))
        time.sleep(0.2)
        assert "unlock" not in entities(listener)
    assert port.unlocks == []


def test_only_a_fresh_command_unlocks_and_only_once(broker, caplog):
    with door(broker, remote_unlock=True) as port:
        listener = online(broker)
        button = eventually(lambda: entities(listener).get("unlock"))
        command = jinja2.Template(button["command_template"]).render(now=datetime.now)
        listener.publish(button["command_topic"], command)
        listener.publish(UNLOCK, command)
        listener.publish(UNLOCK, str(time.time()), retain=True)
        listener.publish(UNLOCK, "UNLOCK")
        eventually(lambda: len(ignored(caplog)) == 3)
        port.change(clock_source=None)
        listener.publish(UNLOCK, str(time.time()))
        eventually(lambda: len(ignored(caplog)) == 4)
    for line, why in zip(ignored(caplog), ["repeat", "retained", "must be", "clock"], strict=True):
        assert why in line
    assert port.unlocks == ["MQTT"]


def test_where_a_panel_owns_the_lock_there_is_no_button_and_a_command_is_explained(broker, caplog):
    with door(broker, remote_unlock=True) as port:
        listener = online(broker)
        eventually(lambda: "unlock" in entities(listener))
        port.change(panel=True)
        eventually(lambda: "unlock" not in entities(listener))
        listener.publish(UNLOCK, str(time.time()))
        eventually(lambda: "panel owns the lock" in "".join(ignored(caplog)))
    assert port.unlocks == []


def test_a_command_from_before_the_connection_never_unlocks(broker, caplog):
    broker.listen().publish(UNLOCK, str(time.time()), retain=True)
    with door(broker, remote_unlock=True) as port:
        eventually(lambda: "retained" in "".join(ignored(caplog)))
        broker.stop()
        eventually(lambda: port.bridge.problem)
        queued_in_the_sender = str(time.time())
        broker.start()
        online(broker).publish(UNLOCK, queued_in_the_sender)
        eventually(lambda: "older than the connection" in "".join(ignored(caplog)))
    assert port.unlocks == []
