"""The [door] table of the config."""

from collections import Counter
from enum import StrEnum
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, field_validator, model_validator

from palmgate.plugin import ConfigPath, Options
from palmgate_device.records.log import LogLimits

Pin = Annotated[int, Field(ge=2, le=27, strict=True)]
"""A GPIO number, not a position on the header."""
LAST_PULLED_UP_PIN = 8
"""From power-on until a program claims them, GPIO 0 to 8 are pulled up and the others down."""


class Mode(StrEnum):
    TWO_FACTOR = "two-factor"
    HAND_ALONE = "hand-alone"


class LockSettings(Options):
    pin: Pin | None = None
    """The relay's GPIO number. Without it the lock is simulated."""
    unlock_level: Literal["high", "low"] | None = None
    """The level of the pin that releases the door."""
    seconds: float = Field(default=5.0, ge=0.1, le=60)
    """How long the door stays released."""

    @model_validator(mode="after")
    def _stays_locked_at_boot(self) -> Self:
        if self.pin is None:
            return self
        if self.unlock_level is None:
            raise ValueError('say which level releases the door: unlock_level = "high" or "low"')
        at_boot = "high" if self.pin <= LAST_PULLED_UP_PIN else "low"
        if self.unlock_level == at_boot:
            others = "9 to 27" if at_boot == "high" else "2 to 8"
            raise ValueError(
                f"GPIO {self.pin} is {at_boot} while the Pi boots, which would release the door; "
                f"use one of GPIO {others}"
            )
        return self


class Inputs(Options):
    exit_button: Pin | None = None
    """Joins the pin to ground while it is pressed."""
    contact: Pin | None = None
    """Joins the pin to ground while the door is shut."""
    tamper: Pin | None = None
    """Joins the pin to ground while the case is shut."""


class Outputs(Options):
    """Each is high while it is on."""

    green: Pin | None = None
    red: Pin | None = None
    blue: Pin | None = None
    buzzer: Pin | None = None
    lamp: Pin | None = None


class DoorSettings(Options):
    name: str = Field(default="Door", min_length=1, max_length=100)
    """What the console and the bridges call this door."""
    mode: Mode = Mode.TWO_FACTOR
    """Whether a card or code must come before the hand."""
    liveness: bool = True
    """Whether the hand must pass the liveness check. Only a two-factor door may do without."""
    attempt_seconds: float = Field(default=10.0, ge=1, le=60)
    """How long a person has to show their hand or type their code."""
    held_open_seconds: float = Field(default=30.0, ge=1, le=86_400)
    """How long the door may stand open after it relocks, before the alarm."""
    forced_open_alarm: bool = True
    """Switch it off where people leave by a handle, or a panel releases the door."""
    time_zone: str | None = None
    """Such as "Europe/Berlin", for schedules and the log. Without it, the system's."""
    keypad: ConfigPath | None = None
    """The keypad's device under /dev/input/by-id."""
    card_reader: ConfigPath | None = None
    """The card reader's device under /dev/input/by-id."""
    lock: LockSettings = LockSettings()
    inputs: Inputs = Inputs()
    outputs: Outputs = Outputs()
    log: LogLimits = LogLimits()

    @property
    def zone(self) -> ZoneInfo | None:
        return None if self.time_zone is None else ZoneInfo(self.time_zone)

    @property
    def pins(self) -> dict[str, int]:
        """The pins in use, by their keys in the table."""
        every = {
            "lock.pin": self.lock.pin,
            **{f"inputs.{name}": pin for name, pin in self.inputs},
            **{f"outputs.{name}": pin for name, pin in self.outputs},
        }
        return {key: pin for key, pin in every.items() if pin is not None}

    def wiring(self) -> dict[str, Any]:
        """The part of the table that the exit button and the alarms need."""
        keys = {"lock", "inputs", "outputs", "held_open_seconds", "forced_open_alarm"}
        return self.model_dump(mode="json", include=keys)

    @field_validator("time_zone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError) as error:
            raise ValueError("no such zone; `timedatectl list-timezones` lists them") from error
        return name

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if self.mode is Mode.HAND_ALONE and not self.liveness:
            raise ValueError(
                "without liveness a photograph would open a hand-alone door; "
                'set liveness = true, or mode = "two-factor"'
            )
        if self.keypad is not None and self.keypad == self.card_reader:
            raise ValueError("keypad and card_reader are one device, so a card could be typed")
        for pin, uses in Counter(self.pins.values()).items():
            if uses > 1:
                keys = " and ".join(key for key, each in self.pins.items() if each == pin)
                raise ValueError(f"{keys} share GPIO {pin}; give each its own")
        return self
