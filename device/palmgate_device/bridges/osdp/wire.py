"""The serial port under libosdp. It outlives its adapter, and can hold a packet back."""

import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import serial  # type: ignore[import-untyped]
from osdp import Channel

REOPEN_S = 1.0
WRITE_LIMIT_S = 0.5


class Wire(Channel):
    """No method raises: while the adapter is away, the bus is silent."""

    def __init__(self, device: Path, baud_rate: int) -> None:
        self._device, self._baud_rate = device, baud_rate
        self._port: serial.Serial | None = None
        self._reopen_at = 0.0
        self.problem = ""
        self.written: deque[bytes] = deque(maxlen=8)
        """The latest packets, for whoever follows a reply to take."""
        self.withheld: deque[bytes] = deque(maxlen=8)
        """Packets that must never go out again."""

    def read(self, max_bytes: int) -> bytes:
        try:
            return bytes(port.read(max_bytes)) if (port := self._opened()) else b""
        except OSError as error:
            self._lose(error)
            return b""

    def write(self, buf: bytes) -> int:
        packet = bytes(buf)
        self.written.append(packet)
        try:
            if self._port and packet not in self.withheld:
                self._port.write(packet)
        except OSError as error:
            self._lose(error)
        # Told of a failure, the library would keep the packet and offer it again later.
        return len(packet)

    def flush(self) -> None:
        with suppress(Exception):  # termios has an error class of its own.
            if self._port:
                self._port.reset_input_buffer()

    def close(self) -> None:
        port, self._port = self._port, None
        if port:
            with suppress(OSError):
                port.close()

    def _opened(self) -> serial.Serial | None:
        if self._port is None and time.monotonic() >= self._reopen_at:
            self._port = serial.Serial(
                str(self._device),
                self._baud_rate,
                timeout=0,
                write_timeout=WRITE_LIMIT_S,
                exclusive=True,
            )
            self.problem = ""
        return self._port

    def _lose(self, error: OSError) -> None:
        self.close()
        self._reopen_at = time.monotonic() + REOPEN_S
        self.problem = f"{self._device} can't be used ({error}); check the adapter and osdp.device"
