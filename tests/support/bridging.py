"""The terminal's side of a bridge, for tests of one bridge alone."""

import time
from contextlib import closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection

from prometheus_client.parser import text_string_to_metric_families

from palmgate.config import Config
from palmgate_device.bridges.site import open_bridges
from palmgate_device.door.view import Status
from palmgate_device.records.log import Entry
from palmgate_device.records.vocabulary import Event
from support.waiting import PATIENCE_S, eventually


def entry(event=Event.GRANTED, person="Ada", reason=None, detail=""):
    return Entry(1, time.time(), False, event, reason, 1, person, "", detail)


class RecordingPort:
    def __init__(self, bridge):
        self.bridge, self.alive = bridge, True
        self.unlocks, self.feedback, self.deliveries = [], [], []
        self._status = Status(name="Front door", door_open=False, clock_source="NTP")

    def change(self, **changes):
        self._status = replace(self._status, **changes)
        self.bridge.on_status(self._status)

    def status(self):
        return self._status

    def unlock(self, actor):
        self.unlocks.append(actor)

    def panel_feedback(self, colour, buzzer):
        self.feedback.append((colour, buzzer))

    def delivery(self, grant, problem):
        self.deliveries.append(problem)


@contextmanager
def bridged(name, table):
    (bridge,) = open_bridges(Config({name: table}))
    port = RecordingPort(bridge)
    bridge.start(port)
    try:
        port.change()
        yield port
    finally:
        bridge.stop()


def fetch(port, path):
    """The status and text of a page on loopback, once something listens there."""

    def get():
        with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)) as connection:
            try:
                connection.request("GET", path)
            except ConnectionRefusedError:
                return None
            response = connection.getresponse()
            return response.status, response.read().decode()

    return eventually(get)


def metrics(port):
    """Each sample's value, by its name and its labels' values."""
    families = text_string_to_metric_families(fetch(port, "/metrics")[1])
    samples = [sample for family in families for sample in family.samples]
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}
