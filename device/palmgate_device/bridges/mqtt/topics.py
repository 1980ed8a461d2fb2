"""Everything that is published. Nothing else leaves the device: no score, code, card or detail."""

import json
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from palmgate_device.bridges.settings import MqttSettings
from palmgate_device.door.view import Alarm, Part, Status
from palmgate_device.records.log import Entry
from palmgate_device.records.vocabulary import Event, Topic

EVENTS = [event for event in Event if event.topic in (Topic.ATTEMPT, Topic.DOOR, Topic.ALARM)]
SENSORS = {
    # A key of the state: the entity's name and its device class in Home Assistant.
    "door_open": ("Door", "door"),
    "unlocked": ("Lock", "lock"),
    "forced_open": ("Forced open", "problem"),
    "held_open": ("Held open", "problem"),
    "tamper": ("Tamper", "tamper"),
    "camera_fault": ("Camera", "problem"),
    "fault": ("Terminal", "problem"),
}


class Topics:
    def __init__(self, settings: MqttSettings) -> None:
        self._settings = settings
        base = f"{settings.prefix}/{settings.id}"
        self.availability, self.state = f"{base}/availability", f"{base}/state"
        self.event, self.unlock = f"{base}/event", f"{base}/unlock"

    def retained(self, status: Status) -> dict[str, str]:
        """The retained messages by topic. An empty one takes an entity out of Home Assistant."""
        state = _state(status)
        messages: dict[str, str] = {}
        for key, (name, device_class) in SENSORS.items():
            sensor = {
                "name": name,
                "device_class": device_class,
                "state_topic": self.state,
                "value_template": f"{{{{ 'ON' if value_json.{key} else 'OFF' }}}}",
            }
            fitted = state[key] is not None
            messages |= self._entity(status, "binary_sensor", key, sensor if fitted else None)
        event = {"name": "Access", "state_topic": self.event, "event_types": EVENTS}
        button = {
            "name": "Unlock",
            "command_topic": self.unlock,
            "command_template": "{{ now().timestamp() }}",
        }
        can_unlock = self._settings.remote_unlock and not status.panel
        return {
            **messages,
            **self._entity(status, "event", "access", event),
            **self._entity(status, "button", "unlock", button if can_unlock else None),
            self.state: json.dumps(state),
            self.availability: "online",
        }

    def _entity(self, status: Status, component: str, key: str, own: Any) -> dict[str, str]:
        door = f"palmgate_{self._settings.id}"
        device = {"identifiers": [door], "name": status.name, "model": "Palmgate"}
        shared = {
            "unique_id": f"{door}_{key}",
            "availability_topic": self.availability,
            "device": device,
            "origin": {"name": "Palmgate", "sw_version": _VERSION},
        }
        topic = f"{self._settings.discovery_prefix}/{component}/{door}/{key}/config"
        return {topic: json.dumps(own | shared) if own else ""}


_VERSION = version("palmgate")


def event_message(entry: Entry, door: str) -> str:
    when = datetime.fromtimestamp(entry.at, UTC).isoformat(timespec="seconds")
    return json.dumps(
        {
            "event_type": entry.event,
            "person": entry.person,
            "door": door,
            "reason": entry.reason,
            "time": when,
        }
    )


def _state(status: Status) -> dict[str, bool | None]:
    return {
        "door_open": status.door_open,
        "unlocked": status.unlocked,
        **{alarm.value: alarm in status.alarms for alarm in Alarm},
        "camera_fault": Part.CAMERA in status.faults,
        "fault": any(part != "mqtt" for part in status.faults),
    }
