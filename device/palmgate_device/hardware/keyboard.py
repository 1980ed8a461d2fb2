"""A USB keypad or keyboard-style card reader, grabbed so that it types into nothing else."""

import select
import string
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

ENTER, CLEAR = "#", "*"
RETRY_S = 1.0
STOP_CHECK_S = 0.5
CARD_PAUSE_S = 0.5
"""A reader types a number in one burst, and some don't end it with Enter."""
MAX_CARD_KEYS = 200
_KEY_EVENT, _DOWN = 1, 1
_CHARACTERS = {
    **{f"KEY_{each}": each for each in string.digits + string.ascii_uppercase},
    **{f"KEY_{pad}{each}": each for each in string.digits for pad in ("KP", "NUMERIC_")},
    **{f"KEY_{each}": ENTER for each in ("ENTER", "KPENTER", "NUMERIC_POUND")},
    **{f"KEY_{each}": CLEAR for each in ("ESC", "BACKSPACE", "KPASTERISK", "NUMERIC_STAR")},
}
_SHIFTED = {"3": ENTER, "8": CLEAR}
"""A telephone-style keypad types # and * as a US keyboard does."""


def _open(path: Path) -> Any:
    from evdev import InputDevice

    return InputDevice(str(path))


class Keyboard:
    """Reads one device in a thread of its own, and opens it again after it was unplugged."""

    def __init__(
        self,
        path: Path,
        whole_numbers: bool,
        on_typed: Callable[[str], object],
        open_device: Callable[[Path], Any] = _open,
    ) -> None:
        """A card reader gives `whole_numbers`; a keypad gives each digit, ENTER and CLEAR."""
        self.path = path
        self.problem = ""
        self._whole_numbers, self._on_typed, self._open = whole_numbers, on_typed, open_device
        self._number = ""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="keyboard", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(2 * STOP_CHECK_S)

    def _serve(self) -> None:
        while not self._stopping.is_set():
            try:
                with closing(self._open(self.path)) as device:
                    device.grab()
                    self.problem, self._number = "", ""
                    self._listen(device)
            except Exception as error:
                cause = getattr(error, "strerror", None) or repr(error)
                self.problem = f"{self.path}: {cause}; check its cable, and the group input"
                self._stopping.wait(RETRY_S)

    def _listen(self, device: Any) -> None:
        from evdev.ecodes import ecodes

        characters = {ecodes[name]: character for name, character in _CHARACTERS.items()}
        shifts, shifted = (ecodes["KEY_LEFTSHIFT"], ecodes["KEY_RIGHTSHIFT"]), False
        while not self._stopping.is_set():
            patience = CARD_PAUSE_S if self._number else STOP_CHECK_S
            if not select.select([device], [], [], patience)[0]:
                self._end_number()
                continue
            for event in device.read():
                if event.type != _KEY_EVENT:
                    continue
                if event.code in shifts:
                    shifted = bool(event.value)
                elif event.value == _DOWN and (character := characters.get(event.code)):
                    self._take(character, shifted)

    def _take(self, character: str, shifted: bool) -> None:
        if not self._whole_numbers:
            self._on_typed(_SHIFTED.get(character, character) if shifted else character)
        elif character == ENTER:
            self._end_number()
        elif character != CLEAR:
            self._number = (self._number + character)[:MAX_CARD_KEYS]

    def _end_number(self) -> None:
        number, self._number = self._number, ""
        if number:
            self._on_typed(number)
