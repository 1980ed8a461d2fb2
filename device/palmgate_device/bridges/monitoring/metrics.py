"""The metrics. Their labels come from fixed lists, and name nobody."""

from collections.abc import Callable, Iterator, Mapping

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from palmgate_device.door.bridge import Port
from palmgate_device.door.view import Alarm, Part
from palmgate_device.records.log import Entry
from palmgate_device.records.vocabulary import Event, Reason

STAGE_BUCKETS_S = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)


class Metrics(Collector):
    """Counts what happens, and reads the terminal's state when it is scraped."""

    def __init__(self, port: Callable[[], Port]) -> None:
        self._port = port
        self.registry = CollectorRegistry()
        self._attempts = Counter(
            "palmgate_attempts", "Attempts, by outcome.", ["outcome"], registry=self.registry
        )
        self._events = Counter(
            "palmgate_events", "The terminal's log entries.", ["event"], registry=self.registry
        )
        self._stages = Histogram(
            "palmgate_stage_seconds",
            "The time that a stage took on one frame.",
            ["stage"],
            buckets=STAGE_BUCKETS_S,
            registry=self.registry,
        )
        # Prometheus sees no increase in a series that first appears at 1.
        for outcome in (Event.GRANTED, *Reason):
            self._attempts.labels(outcome)
        for event in Event:
            self._events.labels(event)
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def count(self, entry: Entry) -> None:
        self._events.labels(entry.event).inc()
        if entry.event in (Event.GRANTED, Event.REFUSED):
            self._attempts.labels(entry.reason or entry.event).inc()

    def time(self, seconds: Mapping[str, float]) -> None:
        for stage, taken in seconds.items():
            self._stages.labels(stage).observe(taken)

    def collect(self) -> Iterator[Metric]:
        port = self._port()
        status = port.status()
        yield GaugeMetricFamily("palmgate_alive", "Whether the door loop is running.", port.alive)
        yield GaugeMetricFamily(
            "palmgate_clock_trusted", "Whether time rules can work.", bool(status.clock_source)
        )
        yield CounterMetricFamily(
            "palmgate_camera_restarts", "Restarts of the camera process.", status.camera_restarts
        )
        for label, every, active in (
            ("fault", Part, status.faults),
            ("alarm", Alarm, status.alarms),
        ):
            family = GaugeMetricFamily(
                f"palmgate_{label}", f"1 during the {label}.", labels=[label]
            )
            for each in every:
                family.add_metric([each], each in active)
            yield family
