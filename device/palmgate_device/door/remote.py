"""What other threads may ask of the terminal: keypads, bridges and the control socket."""

from collections.abc import Callable
from concurrent.futures import Future
from datetime import datetime

from palmgate.errors import PalmgateError, StoreError
from palmgate_device.door.enrolling import Request
from palmgate_device.door.mailbox import BusyError
from palmgate_device.door.terminal import Terminal
from palmgate_device.door.view import Preview, Prompt, Status
from palmgate_device.records.log import Entry
from palmgate_device.records.vocabulary import Event

UNLOCK_WITHIN_S = 2.0
"""Later than this, whoever asked may have stopped watching the door."""
KEY_WITHIN_S = 5.0
ALIVE_WITHIN_S = 10.0
_PANEL_ANSWERS = {"green": Prompt.GRANTED, "red": Prompt.NOT_ALLOWED}


class Remote:
    """No method blocks. Where there is a result or an error to wait for, it gives a Future."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal, self._desk, self._post = terminal, terminal.desk, terminal.mailbox.post
        self._pauses = 0
        self._panel_colour: str | None = None

    @property
    def alive(self) -> bool:
        terminal = self._terminal
        return terminal.now() - min(terminal.stepped_at, terminal.guard.polled_at) < ALIVE_WITHIN_S

    def status(self) -> Status:
        return self._terminal.status()

    def preview(self) -> Preview | None:
        return self._terminal.viewfinder.look()

    def press(self, keys: str) -> Future[None]:
        def press() -> None:
            for key in keys:
                self._terminal.key(key)

        return self._post(press, KEY_WITHIN_S)

    def card(self, number: str) -> Future[None]:
        return self._post(lambda: self._terminal.card(number), KEY_WITHIN_S)

    def unlock(self, actor: str) -> Future[None]:
        terminal = self._terminal
        deadline = terminal.now() + UNLOCK_WITHIN_S

        def unlock() -> None:
            if terminal.setup.panel:
                raise PalmgateError("the access panel owns the lock; unlock the door there")
            entry = self._log(Event.UNLOCKED_REMOTELY, actor, lambda: terminal.now() <= deadline)
            terminal.guard.unlock()
            self._desk.on_entry(entry)

        return self._post(unlock, UNLOCK_WITHIN_S)

    def enrol(self, request: Request) -> Future[None]:
        return self._post(lambda: self._terminal.enrol(request))

    def cancel_enrolment(self) -> Future[None]:
        return self._post(lambda: self._terminal.cancel_enrolment("it was cancelled"))

    def trust_clock(self, actor: str) -> Future[datetime]:
        """Give the time at the door that the administrator has vouched for."""

        def trust() -> datetime:
            desk = self._desk
            # Logged first, so that a trust which can't be logged isn't given.
            desk.on_entry(entry := self._log(Event.CLOCK_TRUSTED, actor))
            desk.trust.vouch()
            with desk.records.transaction():
                desk.records.odometer.save(desk.trust.now())
            return desk.records.local(entry.at)

        return self._post(trust)

    def pause(self) -> Future[None]:
        """Let go of the database, and let nobody in, until there has been a `resume` for each."""

        def pause() -> None:
            self._pauses += 1
            self._terminal.interrupt("a backup is being restored")
            self._desk.maintain(load=False)
            self._desk.paused = True
            self._desk.close()

        return self._post(pause)

    def resume(self) -> Future[None]:
        def resume() -> None:
            self._pauses -= 1
            self._desk.paused = self._pauses > 0

        return self._post(resume)

    def panel_feedback(self, colour: str | None, buzzer: bool) -> None:
        self._terminal.guard.show_panel(colour, buzzer)
        # Many panels rest on red, so only a change of colour is an answer.
        before, self._panel_colour = self._panel_colour, colour
        if colour != before and (answer := _PANEL_ANSWERS.get(colour or "")):
            self._panel_answered(answer)

    def delivery(self, grant: Entry, problem: str | None) -> None:
        event = Event.PANEL_DELIVERED if problem is None else Event.PANEL_DROPPED
        self._desk.note(event, grant.person_id, detail=problem or "")
        self._terminal.mailbox.wake()
        if problem is not None:
            self._panel_answered(Prompt.OUT_OF_SERVICE)

    def _panel_answered(self, answer: Prompt) -> None:
        self._post(lambda: self._terminal.flow.panel_answered(answer, self._terminal.now()))

    def _log(self, event: Event, actor: str, in_time: Callable[[], bool] = lambda: True) -> Entry:
        records = self._desk.records
        try:
            self._desk.flush()
            with records.transaction():
                if not in_time():  # The wait for the database may have been long.
                    raise BusyError
                return records.log.record(event, actor=actor)
        except StoreError as error:
            self._desk.broke(error)
            raise
