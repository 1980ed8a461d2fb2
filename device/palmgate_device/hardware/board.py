"""Everything on the GPIO header."""

from collections.abc import Callable, Collection
from typing import Any

from palmgate_device.door.doorway import Levels
from palmgate_device.hardware.lock import Lock, relay
from palmgate_device.hardware.pins import WiringError
from palmgate_device.settings import DoorSettings


class Board:
    """The pins that the settings name. What isn't wired reads as off and drives nothing."""

    def __init__(
        self,
        settings: DoorSettings,
        factory: Callable[[int | None], Any],
        monotonic: Callable[[], float],
    ) -> None:
        self._inputs: dict[str, Any] = {}
        self._outputs: dict[str, Any] = {}
        self._lit: Collection[str] = ()
        self.lock = Lock(None, monotonic)
        if settings.pins:
            pins = factory(settings.lock.pin)
            try:
                self._claim(settings, pins, monotonic)
            except Exception as error:
                self.close()
                raise WiringError(
                    f"a GPIO pin can't be claimed: {error}; is another program using it?"
                ) from error

    def read(self) -> Levels:
        grounded = {name: device.is_active for name, device in self._inputs.items()}
        # Contact and tamper are closed at rest, so a cut wire raises the alarm.
        return Levels(
            exit_pressed=grounded.get("exit_button", False),
            door_open=not grounded.get("contact", True),
            tampered=not grounded.get("tamper", True),
        )

    def light(self, names: Collection[str]) -> None:
        """Switch these outputs on, and the others off."""
        if names != self._lit:
            for name, device in self._outputs.items():
                device.value = name in names
            self._lit = names

    def close(self) -> None:
        self.lock.close()
        self.light(())
        for device in (*self._inputs.values(), *self._outputs.values()):
            device.close()

    def _claim(self, settings: DoorSettings, pins: Any, monotonic: Callable[[], float]) -> None:
        from gpiozero import InputDevice, OutputDevice

        if settings.lock.pin is not None and settings.lock.unlock_level:
            self.lock = Lock(relay(settings.lock.pin, settings.lock.unlock_level, pins), monotonic)
        for name, pin in settings.inputs:
            if pin is not None:
                self._inputs[name] = InputDevice(pin, pull_up=True, pin_factory=pins)
        for name, pin in settings.outputs:
            if pin is not None:
                self._outputs[name] = OutputDevice(pin, initial_value=False, pin_factory=pins)
