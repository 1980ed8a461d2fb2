"""The running bridges. One that raises is reported, and never takes the door with it."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from palmgate_device.door.bridge import Bridge, Port
from palmgate_device.door.desk import told
from palmgate_device.door.view import Part, Status
from palmgate_device.records.log import Entry


class Links:
    def __init__(self) -> None:
        self._running: list[Bridge] = []
        self._status: Status | None = None
        self._errors: dict[str, str] = {}

    def keep_running(self, bridges: Sequence[Bridge], port: Port) -> None:
        """Stop those that aren't among these, and start those that aren't running."""
        self._each(lambda bridge: bridge.stop(), set(self._running).difference(bridges))
        self._status, self._errors = None, {}
        self._each(lambda bridge: bridge.start(port), set(bridges).difference(self._running))
        self._running = [bridge for bridge in bridges if bridge.name not in self._errors]

    def stop(self) -> None:
        self._each(lambda bridge: bridge.stop(), self._running)
        self._running = []

    def problems(self) -> dict[Part, str]:
        """For every kind of bridge, what is wrong with it, or nothing."""
        known = {bridge.name: bridge.problem for bridge in self._running} | self._errors
        return {part: known.get(part, "") for part in (Part.MQTT, Part.OSDP, Part.MONITORING)}

    def on_status(self, status: Status) -> None:
        if status != self._status:
            self._status = status
            self._each(lambda bridge: bridge.on_status(status), self._running)

    def on_event(self, entry: Entry) -> None:
        self._each(lambda bridge: bridge.on_event(entry), self._running)

    def on_timing(self, seconds: Mapping[str, float]) -> None:
        self._each(lambda bridge: bridge.on_timing(seconds), self._running)

    def _each(self, call: Callable[[Bridge], None], bridges: Iterable[Bridge]) -> None:
        for bridge in bridges:
            try:
                call(bridge)
            except Exception as error:
                self._errors[bridge.name] = told(error)
