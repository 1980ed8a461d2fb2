"""What joins the terminal to another system. Neither side ever waits for the other."""

from collections.abc import Mapping
from typing import Protocol, runtime_checkable

from palmgate_device.door.view import Status
from palmgate_device.records.log import Entry
from palmgate_device.records.panel import PanelCredential


class Port(Protocol):
    """What a bridge may ask of the terminal, from any thread."""

    @property
    def alive(self) -> bool:
        """Whether the door loop and the lock's timer have both run in the last few seconds."""

    def status(self) -> Status:
        """The terminal as it is now."""

    def unlock(self, actor: str) -> object:
        """Log a remote unlock and release the door, at once or never."""

    def panel_feedback(self, colour: str | None, buzzer: bool) -> None:
        """Show the panel's "green", "red", "amber" or "blue" and its buzzer, until the next call.

        The first change to green or red after a grant is shown on the screen as its answer.
        """

    def delivery(self, grant: Entry, problem: str | None) -> None:
        """Log that the panel got a grant's credential, or why it didn't."""


class Bridge(Protocol):
    """Making one touches nothing. The door loop calls these methods, so none may block."""

    @property
    def name(self) -> str:
        """Its table in the config."""

    @property
    def settings(self) -> object:
        """While they stay equal, a reload leaves the bridge running."""

    @property
    def problem(self) -> str:
        """What is wrong, or nothing."""

    @property
    def is_output(self) -> bool:
        """Whether what it sends could open a door, so that recorded images must not drive it."""

    def start(self, port: Port) -> None: ...

    def stop(self) -> None: ...

    def on_status(self, status: Status) -> None:
        """After `start`, and whenever the status changes."""

    def on_event(self, entry: Entry) -> None:
        """Each entry that the terminal has written to the log."""

    def on_timing(self, seconds: Mapping[str, float]) -> None:
        """What each stage took on one frame."""


@runtime_checkable
class Panel(Protocol):
    """A bridge to an access panel, which owns the lock."""

    def on_grant(self, grant: Entry, credential: PanelCredential) -> None:
        """Send the credential of someone whose grant is in the log, and report its `delivery`."""
