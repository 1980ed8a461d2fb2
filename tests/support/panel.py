"""libosdp's control panel on a pseudo-terminal, with a cable that can be tapped and cut."""

import os
import threading
import tty

import osdp

from support.waiting import eventually

KEY = bytes.fromhex("8f1e6b20c4d7a9355e02b6f1d8437a9c")
ADDRESS = 7


class Cable(osdp.Channel):
    def __init__(self, device):
        self.device = device
        self.from_reader = bytearray()
        """All that the reader has sent, whether or not the panel heard it."""
        self.deaf = False
        self.plug_in()

    def plug_in(self):
        self._panel_end, self._reader_end = os.openpty()
        tty.setraw(self._reader_end)
        os.set_blocking(self._panel_end, False)
        self.device.symlink_to(os.ttyname(self._reader_end))

    def pull_out(self):
        self.device.unlink()
        os.close(self._panel_end)
        os.close(self._reader_end)

    def read(self, max_bytes):
        try:
            data = os.read(self._panel_end, max_bytes)
        except BlockingIOError:
            return b""
        self.from_reader += data
        return b"" if self.deaf else data

    def write(self, buf):
        return os.write(self._panel_end, buf)

    def flush(self):
        while self.read(4096):
            pass


class Panel:
    def __init__(self, folder):
        self.cable = Cable(folder / "rs485")
        self.key_file = folder / "osdp.key"
        self.key_file.write_text(f"{KEY.hex()}\n")
        self.table = {"device": self.cable.device, "key_file": self.key_file, "address": ADDRESS}
        self.events, self.completions = [], []
        self._thread = None

    @property
    def cards(self):
        """Each card read, as a string of bits."""
        reads = [each for each in list(self.events) if isinstance(each, osdp.events.CardRead)]
        return ["".join(f"{byte:08b}" for byte in read.data)[: read.bits] for read in reads]

    @property
    def secure(self):
        return self._panel.is_sc_active(ADDRESS)

    def start(self, key=KEY):
        self._key, self._stopping = key, threading.Event()
        self._boot()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def connect(self):
        self.start()
        eventually(lambda: self.secure)

    def stop(self):
        if self._thread:
            self._stopping.set()
            self._thread.join()
            self._thread = None

    def close(self):
        self.stop()
        self.cable.pull_out()

    def command(self, command):
        assert self._panel.submit_command(ADDRESS, command)

    def _boot(self):
        self.cable.flush()
        flags = [osdp.LibFlag.EnforceSecure] if self._key else []
        self._panel = osdp.ControlPanel(
            [osdp.PDInfo(ADDRESS, self.cable, scbk=self._key, flags=flags)],
            osdp.LogLevel.Critical,
            event_handler=lambda _, event: self.events.append(event) or 0,
            command_completion_handler=lambda _, *outcome: self.completions.append(outcome),
        )

    def _serve(self):
        steps_offline = 0
        while not self._stopping.wait(0.02):
            with self._panel.lock:
                self._panel.ctx.refresh()
            # The library waits five minutes before it tries a lost reader again; this panel, 1 s.
            steps_offline = 0 if self._panel.is_online(ADDRESS) else steps_offline + 1
            if steps_offline == 50:
                self._boot()
                steps_offline = 0
