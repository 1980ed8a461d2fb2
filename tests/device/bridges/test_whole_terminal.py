"""Each bridge under a running terminal: the real store, recogniser and camera process."""

import json
import threading
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
from gpiozero.pins.mock import MockFactory
from osdp import LEDColor, commands

import palmgate
from palmgate.config import Config
from palmgate.store.database import Store
from palmgate_device.bridges.mqtt import bridge, unlock
from palmgate_device.camera.fake import FakeCamera
from palmgate_device.camera.supervisor import Camera, Patience
from palmgate_device.control.client import Control
from palmgate_device.doctor import examination
from palmgate_device.doctor.finding import Verdict
from palmgate_device.door.service import Parts, Service
from palmgate_device.hardware.clock import SystemClock
from palmgate_device.operations import Operations
from palmgate_device.records import Records
from palmgate_device.records.panel import PanelCredential, PanelFormat
from palmgate_device.records.vocabulary import Event, Reason
from support.bridging import fetch, metrics
from support.broker import USER
from support.office import logged
from support.ports import free_ports
from support.shots import photo, photos
from support.waiting import PATIENCE_S, eventually

pytestmark = pytest.mark.bridge

LOCK, GREEN = 17, 24
WITH_LOCK = {"lock": {"pin": LOCK, "unlock_level": "high", "seconds": 0.1}}
CREDENTIAL = PanelCredential(PanelFormat.H10301, 18, 4711)


class SynchronisedClock(SystemClock):
    def source(self):
        return "NTP"


@contextmanager
def terminal(tmp_path, door, **tables):
    data, pins, camera = tmp_path / "data", MockFactory(), FakeCamera(tmp_path / "camera")
    with palmgate.open(data) as gate:
        gate.enroll("Ada", photos(1))
    camera.show([photo(1)])
    door = {"name": "Front door", "liveness": False, "attempt_seconds": 60, **door}
    tables |= {"door": door, "console": {"enabled": False}}
    patience = Patience(PATIENCE_S, PATIENCE_S, retry_s=0.1, idle_check_s=0.2)
    parts = Parts(
        pins=lambda _: pins,
        camera=lambda config, live: Camera(
            config, live_only=live, capture=camera, patience=patience
        ),
        clock=SynchronisedClock(),
    )
    service, control = Service(data, lambda: Config(dict(tables)), parts), Control(data)
    thread = threading.Thread(target=service.run)
    with closing(Store(data)) as store:
        office = Operations(Records(store), "tester")
        code = office.people.issue_code("Ada")
        thread.start()
        try:
            eventually(lambda: (data / "control.sock").exists())
            eventually(lambda: control.status().camera == "ready")
            yield SimpleNamespace(
                control=control,
                camera=camera,
                office=office,
                tables=tables,
                enter=lambda: control.press(f"{code}#"),
                log=lambda event: logged(office, events=[event]),
                pulses=lambda pin: sum(each.state for each in pins.pin(pin).states),
            )
        finally:
            service.stopping = True
            thread.join()


def test_mqtt(tmp_path, broker, monkeypatch):
    monkeypatch.setattr(bridge, "RECONNECT_S", (0.1, 0.1))
    monkeypatch.setattr(unlock, "MOST_BEHIND_S", 600)
    monkeypatch.setattr(unlock, "MOST_AHEAD_S", 0)
    mqtt = {
        "host": "localhost",
        "id": "front",
        "port": broker.tls_port,
        "ca_file": broker.ca_file,
        "username": USER,
        "password_file": broker.password_file,
        "remote_unlock": True,
    }
    listener = broker.listen()
    listener.publish("palmgate/front/unlock", str(time.time()), retain=True)
    with terminal(tmp_path, WITH_LOCK, mqtt=mqtt) as door:
        eventually(lambda: listener.last("palmgate/front/availability") == "online")
        door.enter()
        (event,) = eventually(lambda: listener.json("palmgate/front/event"))
        assert (event["event_type"], event["person"], event["door"]) == (
            "granted",
            "Ada",
            "Front door",
        )
        assert door.pulses(LOCK) == 1
        assert door.log(Event.UNLOCKED_REMOTELY) == []

        broker.stop()
        eventually(lambda: "mqtt" in door.control.status().faults)
        eventually(lambda: not door.control.status().unlocked)
        queued = str(time.time())
        door.enter()
        eventually(lambda: door.pulses(LOCK) == 2 and not door.control.status().unlocked)

        broker.start()
        listener = broker.listen()
        eventually(lambda: listener.last("palmgate/front/availability") == "online")
        fresh = str(time.time())
        for command in (queued, fresh, fresh):
            listener.publish("palmgate/front/unlock", command)
        (event,) = eventually(lambda: listener.json("palmgate/front/event"))
        assert event["event_type"] == "unlocked_remotely"
        eventually(lambda: not door.control.status().unlocked and not door.control.status().faults)
        assert [each.actor for each in door.log(Event.UNLOCKED_REMOTELY)] == ["MQTT"]
        assert door.pulses(LOCK) == 3
    eventually(lambda: listener.last("palmgate/front/availability") == "offline")


def test_osdp(tmp_path, panel):
    with terminal(tmp_path, {"outputs": {"green": GREEN}}, osdp=panel.table) as door:
        panel.connect()
        door.enter()
        assert eventually(lambda: door.log(Event.REFUSED))[0].reason is Reason.NO_PANEL_CREDENTIAL

        door.office.people.set_panel("Ada", CREDENTIAL)
        door.enter()
        assert eventually(lambda: door.log(Event.PANEL_DELIVERED))[0].person == "Ada"
        assert panel.cards == [CREDENTIAL.bits]
        assert door.pulses(GREEN) == 0
        green = commands.PermanentLEDParams(on_color=LEDColor.Green, on_count=1)
        panel.command(commands.LED(permanent=green))
        eventually(lambda: door.pulses(GREEN))

        panel.stop()
        panel.start(key=bytes(range(16)))
        eventually(lambda: "no secure channel" in door.control.status().faults.get("osdp", ""))
        door.enter()
        assert "no secure channel" in eventually(lambda: door.log(Event.PANEL_DROPPED))[0].detail

        panel.stop()
        panel.connect()
        door.enter()
        eventually(lambda: len(door.log(Event.PANEL_DELIVERED)) == 2)
        assert len(panel.cards) == 2


def test_monitoring_and_the_doctor(tmp_path, monkeypatch):
    (port,) = free_ports(1)
    with terminal(tmp_path, WITH_LOCK, monitoring={"port": port}) as door:
        assert fetch(port, "/health")[0] == 200
        door.enter()
        eventually(lambda: metrics(port)["palmgate_attempts_total", "granted"] == 1)
        assert metrics(port)["palmgate_stage_seconds_count", "match"] >= 1

        door.tables["door"] = door.tables["door"] | {"name": "Back door"}
        door.control.reload("tester")
        assert metrics(port)["palmgate_attempts_total", "granted"] == 1

        findings = dict(examination.Examination(None, tmp_path / "data").findings())
        for check in ("terminal", "camera", "focus", "store"):
            assert findings[check].verdict is Verdict.OK, findings[check]

        door.camera.unplug()
        eventually(lambda: fetch(port, "/health")[0] == 503)
        assert json.loads(fetch(port, "/health")[1])["faults"] == ["camera"]
        findings = dict(examination.Examination(None, tmp_path / "data").findings())
        assert "unplugged" in findings["camera"].found
        door.camera.mend()
        eventually(lambda: fetch(port, "/health")[0] == 200)
        assert metrics(port)["palmgate_camera_restarts_total",] >= 1
