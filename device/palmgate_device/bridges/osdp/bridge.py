"""The OSDP bridge: grants go to the panel as card reads, and its lights and sounds come back."""

import re
import time
from functools import partial

from palmgate.errors import ConfigError
from palmgate_device.bridges.base import BaseBridge
from palmgate_device.bridges.osdp.reader import Reader
from palmgate_device.bridges.settings import OsdpSettings, read_secret
from palmgate_device.door.view import Alarm, Status
from palmgate_device.records.log import Entry
from palmgate_device.records.panel import PanelCredential

STEP_S = 0.02
INSTALL_KEY = bytes(range(0x30, 0x40))
"""SCBK-D, which the standard publishes."""


class OsdpBridge(BaseBridge):
    name = "osdp"
    is_output = True

    def __init__(self, settings: OsdpSettings) -> None:
        key = _read_key(settings)
        super().__init__(settings, key)
        self._reader = Reader(settings, key)

    def on_status(self, status: Status) -> None:
        self._reader.tampered = Alarm.TAMPER in status.alarms

    def on_grant(self, grant: Entry, credential: PanelCredential) -> None:
        report = partial(self._port.delivery, grant)
        if self._thread and self._thread.is_alive():
            self._reader.send(credential.bits, report)
        else:
            report("the OSDP bridge isn't running")

    def _trouble(self) -> str:
        return self._reader.problem

    def _run(self) -> None:
        shown: tuple[str | None, bool] = (None, False)
        try:
            while not self._stopping.wait(STEP_S):
                self._reader.step()
                if (signals := self._reader.signals.at(time.monotonic())) != shown:
                    self._port.panel_feedback(*(shown := signals))
        finally:
            self._reader.close()
            self._port.panel_feedback(None, False)


def _read_key(settings: OsdpSettings) -> bytes:
    digits = re.sub(rb"^\s*0[xX]|[\s:-]", b"", read_secret(settings.key_file))
    advice = "make one with `openssl rand -hex 16`"
    if not re.fullmatch(rb"[0-9A-Fa-f]{32}", digits):
        raise ConfigError(f"{settings.key_file}: the key must be 32 hexadecimal digits; {advice}")
    key = bytes.fromhex(digits.decode())
    if key == INSTALL_KEY or len(set(key)) == 1:
        raise ConfigError(f"{settings.key_file}: everyone knows that key; {advice}")
    return key
