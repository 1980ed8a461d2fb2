"""The Pi's own pins, through lgpio and nothing else, with a lock pin that never glitches."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from palmgate.errors import PalmgateError

CHIPS = Path("/dev")
HEADER_LABEL = "pinctrl-"
"""The header's chip has changed its number between kernels, and kept its label."""


class WiringError(PalmgateError):
    """A pin can't be claimed."""


def real_pins(lock_pin: int | None) -> Any:
    """A gpiozero pin factory. It never falls back to another library, or to mock pins."""
    try:
        import lgpio
        from gpiozero.pins.lgpio import LGPIOFactory, LGPIOPin

        factory = LGPIOFactory(chip=_header_chip(lgpio))
    except Exception as error:
        raise WiringError(
            f"the GPIO pins can't be used: {error}; on a Raspberry Pi, install python3-lgpio "
            "and join the group gpio; elsewhere, take the pins out of the config"
        ) from error
    steady = _steady_pin_class(lgpio, LGPIOPin)

    def pin(factory: Any, info: Any) -> Any:
        return (steady if info.name == f"GPIO{lock_pin}" else LGPIOPin)(factory, info)

    factory.pin_class = pin
    return factory


def _header_chip(lgpio: Any) -> int:
    numbers = (int(path.name.removeprefix("gpiochip")) for path in CHIPS.glob("gpiochip[0-9]*"))
    for number in sorted(numbers):
        with suppress(lgpio.error):
            handle = lgpio.gpiochip_open(number)
            label = lgpio.gpio_get_chip_info(handle)[3]
            lgpio.gpiochip_close(handle)
            if label.startswith(HEADER_LABEL):
                return number
    raise WiringError("no GPIO chip of a Raspberry Pi could be opened")


def _steady_pin_class(lgpio: Any, plain: Any) -> Any:
    class SteadyPin(plain):  # type: ignore[misc]
        """gpiozero's own pin floats when made and when closed, and is low before it is high."""

        def __init__(self, factory: Any, info: Any) -> None:
            super(plain, self).__init__(factory, info)
            self._pwm = self._bounce = self._callback = None

        def output_with_state(self, state: bool) -> None:
            lgpio.gpio_claim_output(self.factory._handle, self._number, int(state))

        def close(self) -> None:
            """Stay at the last level, which is locked."""

    return SteadyPin
