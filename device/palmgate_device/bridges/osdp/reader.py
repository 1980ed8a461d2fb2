"""The reader on the bus: sends each read in time or never, and takes the panel's commands."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import osdp
from osdp import Capability, commands, events

from palmgate_device.bridges.osdp.receipt import received
from palmgate_device.bridges.osdp.signals import Signals
from palmgate_device.bridges.osdp.wire import Wire
from palmgate_device.bridges.settings import OsdpSettings

DELIVER_WITHIN_S = 2.0
RECEIPT_WITHIN_S = 0.5
"""A read that went out at the last moment gets this much longer for its receipt alone."""
CAPABILITIES = [
    (Capability.CardDataFormat, 1, 0),
    (Capability.LEDControl, 4, 1),
    (Capability.AudibleControl, 2, 1),
]


@dataclass
class _Read:
    event: events.CardRead
    deadline: float
    report: Callable[[str | None], None]
    submitted: bool = False
    packet: bytes | None = None
    """The reply that carried it, once it has been written."""


class Reader:
    """One thread calls `step`, at least every 50 ms, and `close`. Any may call `send`."""

    def __init__(self, settings: OsdpSettings, key: bytes) -> None:
        self.signals = Signals()
        self.tampered = False
        self._told_tampered = False
        self._reads: deque[_Read] = deque()
        self._wire = Wire(settings.device, settings.baud_rate)
        info = osdp.PDInfo(
            settings.address,
            self._wire,
            scbk=key,
            # Without this flag, a panel that has no key gets card reads in the clear.
            flags=[osdp.LibFlag.EnforceSecure],
            baud_rate=settings.baud_rate,
        )
        capabilities = osdp.PDCapabilities([*CAPABILITIES])
        self._device = osdp.PeripheralDevice(
            info, capabilities, osdp.LogLevel.Critical, self._obey, self._completed
        )

    @property
    def problem(self) -> str:
        """Why no read can be delivered now, or nothing."""
        if self._wire.problem:
            return self._wire.problem
        if self._device.is_sc_active():
            return ""
        if self._device.is_online():
            return "the panel has no secure channel; give it the key in osdp.key_file"
        return "the panel is silent; check the wiring, osdp.address and osdp.baud_rate"

    def send(self, bits: str, report: Callable[[str | None], None]) -> None:
        """Queue a read. `report` is called once: with None if the panel got it, or with why not."""
        size = -(-len(bits) // 8)
        data = int(bits.ljust(8 * size, "0"), 2).to_bytes(size)
        event = events.CardRead(data=data, bits=len(bits))
        self._reads.append(_Read(event, time.monotonic() + DELIVER_WITHIN_S, report))

    def step(self) -> None:
        # The library's own thread isn't used, so that however long this process has been held up,
        # what is overdue is withdrawn before the bus is served again.
        self._withdraw_overdue()
        self._submit()
        self._device.ctx.refresh()
        self._look_for_receipt()
        while self._device.get_command(-1):  # The library keeps every command until it is taken.
            pass
        if not self._device.is_sc_active():
            self.signals, self._told_tampered = Signals(), False

    def close(self) -> None:
        self._device.flush_events()
        while self._reads:
            self._finish("the terminal stopped first")
        self._wire.close()

    def _withdraw_overdue(self) -> None:
        while self._reads and (late_s := time.monotonic() - self._reads[0].deadline) > 0:
            packet = self._reads[0].packet
            if packet is None:
                self._device.flush_events()
                self._told_tampered = False
                self._finish(self.problem or "the panel didn't ask for it in time")
            elif late_s > RECEIPT_WITHIN_S:
                self._finish("it was sent, but the panel never confirmed it")
            else:
                self._withhold(packet)
                return

    def _submit(self) -> None:
        if not self._device.is_sc_active():
            return
        if self._reads:
            read = self._reads[0]
            read.submitted = read.submitted or self._device.submit_event(read.event)
        elif self.tampered != self._told_tampered:
            self._told_tampered = self.tampered
            local = osdp.StatusReportType.Local
            self._device.submit_event(events.Status(type=local, report=self._local_status()))

    def _completed(self, event: osdp.Event, status: osdp.CompletionStatus) -> None:
        if isinstance(event, events.CardRead) and self._reads:
            read = self._reads[0]
            read.submitted = status is osdp.CompletionStatus.Ok
            if read.submitted:
                read.packet = self._wire.written[-1]
                self._wire.written.clear()

    def _look_for_receipt(self) -> None:
        while self._reads and (packet := self._reads[0].packet) and self._wire.written:
            got = received(packet, self._wire.written.popleft())
            if got is not None:
                self._finish(None if got else "it was sent, but the link broke before the receipt")

    def _finish(self, problem: str | None) -> None:
        read = self._reads.popleft()
        if read.packet:
            self._withhold(read.packet)
        read.report(problem)

    def _withhold(self, packet: bytes) -> None:
        """The library would repeat it for as long as the panel keeps asking."""
        if packet not in self._wire.withheld:
            self._wire.withheld.append(packet)

    def _obey(self, command: osdp.Command) -> osdp.Command | None:
        match command:
            case commands.LED():
                self.signals.led(command, time.monotonic())
            case commands.Buzzer():
                self.signals.buzzer(command, time.monotonic())
            case commands.Status(type=osdp.StatusReportType.Local):
                return commands.Status(type=command.type, report=self._local_status())
            case _:
                # A new key or address would be lost at a restart, so only the config sets them.
                raise osdp.NakError(osdp.NakCode.Record)
        return None

    def _local_status(self) -> bytes:
        power_failed = False
        return bytes([self.tampered, power_failed])
