"""The records and the recogniser as the door holds them: either may be out of order, and return."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path

from palmgate.config import Config
from palmgate.contracts import Liveness, NeedsFiles
from palmgate.errors import PalmgateError, StoreError
from palmgate.gate import Gate
from palmgate.pipeline import Pipeline
from palmgate.plugin import Kind
from palmgate.store.database import Store
from palmgate_device.door.view import Part
from palmgate_device.hardware.clock import Clock, Trust
from palmgate_device.records import Records
from palmgate_device.records.log import Entry, Filter
from palmgate_device.records.vocabulary import Event, Reason
from palmgate_device.settings import DoorSettings, Mode

RETRY_STORE_S = 2.0
RETRY_RECOGNITION_S = 10.0
LOOK_AROUND_S = 1.0
TIDY_S = 3600.0
MOST_WAITING = 1000
"""Entries held in memory while the log can't be written. Past that, the oldest are lost."""
LATE_S = 2.0


def prepare_plugins(
    config: Config, pipeline: Pipeline, settings: DoorSettings, download: bool
) -> Liveness | None:
    """Load the files of every plugin that an attempt uses, and give the liveness check."""
    liveness = config.choice(Kind.LIVENESS).create() if settings.liveness else None
    for plugin in (pipeline.finder, *pipeline.extractors, pipeline.matcher, liveness):
        if isinstance(plugin, NeedsFiles):
            plugin.prepare(download=download)
    return liveness


@dataclass(frozen=True)
class Recognition:
    gate: Gate
    liveness: Liveness | None

    @classmethod
    def load(cls, data_dir: Path, config: Config, settings: DoorSettings) -> "Recognition":
        """Everything that an attempt needs, from this device's own files."""
        with ExitStack() as unless_loaded:
            gate = unless_loaded.enter_context(Gate(data_dir, config))
            liveness = prepare_plugins(config, gate.pipeline, settings, download=False)
            _ = gate.recogniser.rule
            unless_loaded.pop_all()
        return cls(gate, liveness)


@dataclass(frozen=True)
class _Note:
    at: float
    event: Event
    person_id: int | None
    reason: Reason | None
    actor: str
    detail: str


def told(error: Exception) -> str:
    """An error in one line."""
    return str(error) if isinstance(error, PalmgateError) else f"unexpected {error!r}"


class Desk:
    """Only `note` and `faults` are for threads other than the door loop."""

    def __init__(
        self, data_dir: Path, config: Config | None, settings: DoorSettings, clock: Clock
    ) -> None:
        """Without a config there is no recognition, and only the log is kept."""
        self.data_dir, self._config, self._settings = data_dir, config, settings
        self._clock = clock
        self.trust = Trust(clock, data_dir)
        self.faults: dict[Part, str] = {}
        self.recognition: Recognition | None = None
        self.on_entry: Callable[[Entry], None] = lambda _: None
        self.paused = False
        self._records: Records | None = None
        self._waiting: deque[_Note] = deque(maxlen=MOST_WAITING)
        self._mutex = threading.Lock()
        self._open_at = self._load_at = self._look_at = self._tidy_at = -inf

    @property
    def records(self) -> Records:
        if self._records is None:
            raise StoreError(self.faults.get(Part.STORE, "the database is not open; try again"))
        return self._records

    @property
    def is_open(self) -> bool:
        return self._records is not None

    @property
    def can_write_now(self) -> bool:
        """Whether entries are waiting for nothing but the next `maintain`."""
        return bool(self._waiting) and self.is_open

    def note(
        self,
        event: Event,
        person_id: int | None = None,
        reason: Reason | None = None,
        actor: str = "",
        detail: str = "",
    ) -> None:
        """Log something that has happened anyway, as soon as the log can be written."""
        with self._mutex:
            self._waiting.append(
                _Note(self._clock.monotonic(), event, person_id, reason, actor, detail)
            )

    def report(self, part: Part, problem: str) -> None:
        """Say what is wrong with a part or, with no problem, that nothing is."""
        if bool(problem) != (part in self.faults):
            detail = f"{part}: {problem}" if problem else part.value
            self.note(Event.FAULT if problem else Event.RECOVERED, detail=detail)
        faults = {**self.faults, part: problem}
        self.faults = {each: text for each, text in faults.items() if text}

    def broke(self, error: Exception) -> None:
        """Put away the part that raised an error. `maintain` fetches it afresh."""
        if isinstance(error, StoreError):
            again = Part.STORE in self.faults
            self.report(Part.STORE, told(error))
            self.close()
            self._open_at = self._clock.monotonic() + (RETRY_STORE_S if again else 0)
        else:
            self.report(Part.RECOGNITION, told(error))
            self._load_at = self._clock.monotonic() + RETRY_RECOGNITION_S
            self.close()

    def last_entry(self) -> Entry:
        """The newest entry. Inside a transaction, that is what it has just logged."""
        return self.records.log.read(Filter(), 1)[0]

    def maintain(self, load: bool = True) -> None:
        """Open what is closed, write what is waiting, and do the chores that are due."""
        now = self._clock.monotonic()
        if self.paused or (self._records is None and now < self._open_at):
            return
        try:
            if self._records is None:
                self._open(Store(self.data_dir))
            if now >= self._look_at:
                self._look_around(now)
            self.flush()
            self.report(Part.STORE, "")
            if load and self._config and self.recognition is None and now >= self._load_at:
                self.adopt(self._config, self._settings, self._load(self._config))
            self.flush()
        except Exception as error:
            # Whatever else goes wrong here is the database's content, such as a mangled row.
            self.broke(error if isinstance(error, StoreError) else StoreError(told(error)))

    def flush(self) -> None:
        """Write the waiting entries, so that the log keeps the order in which things happened."""
        if not self._waiting:
            return
        with self._mutex:
            notes = list(self._waiting)
        with self.records.transaction():
            entries = [self._write(note) for note in notes]
        written = set(map(id, notes))
        with self._mutex:
            while self._waiting and id(self._waiting[0]) in written:
                self._waiting.popleft()
        for entry in entries:
            self.on_entry(entry)

    def adopt(
        self, config: Config, settings: DoorSettings, recognition: Recognition | None
    ) -> None:
        """Go on with this config, and with the recognition that was loaded from it."""
        if recognition is None and config is self._config:
            return
        self.close()
        self._config, self._settings, self.recognition = config, settings, recognition
        if recognition:
            self.report(Part.RECOGNITION, "")
            self._open(recognition.gate.store)

    def close(self) -> None:
        recognition, records = self.recognition, self._records
        self.recognition = self._records = None
        with suppress(Exception):
            if recognition:
                recognition.gate.close()
            elif records:
                records.store.close()

    def _open(self, store: Store) -> None:
        with ExitStack() as unless_opened:
            unless_opened.enter_context(closing(store))
            self._records = Records(store, self.trust.now, self._settings.zone, self._settings.log)
            unless_opened.pop_all()
        self._look_at = -inf

    def _load(self, config: Config) -> Recognition | None:
        try:
            return Recognition.load(self.data_dir, config, self._settings)
        except StoreError:
            raise
        except Exception as error:
            self.report(Part.RECOGNITION, told(error))
            self._load_at = self._clock.monotonic() + RETRY_RECOGNITION_S
            return None

    def _look_around(self, now: float) -> None:
        self._look_at = now + LOOK_AROUND_S
        self.trust.not_before = self.records.odometer.last_trusted_time()
        self.trust.look_for_source()
        if now >= self._tidy_at:
            self._tidy_at = now + TIDY_S
            self.records.tidy()
        if self.recognition and self._settings.mode is Mode.HAND_ALONE:
            self._keep_gallery_ready(self.recognition.gate)

    def _keep_gallery_ready(self, gate: Gate) -> None:
        try:
            if gate.recogniser.gallery.if_ready() is not None:
                self.report(Part.RECOGNITION, "")
        except Exception as error:
            # Opening everything afresh would not mend a damaged sample, and codes still work.
            self.report(Part.RECOGNITION, told(error))

    def _write(self, note: _Note) -> Entry:
        late_s = self._clock.monotonic() - note.at
        late = f"(happened {late_s:,.0f} s earlier) " if late_s >= LATE_S else ""
        detail = f"{late}{note.detail}".strip()
        return self.records.log.record(note.event, note.person_id, note.reason, note.actor, detail)
