"""The door loop. Each `step` does what is due: requests, timers, one frame, the log."""

from math import inf
from pathlib import Path

from palmgate.errors import EnrolmentError
from palmgate_device.camera.supervisor import CameraState, CameraStatus
from palmgate_device.door.bridge import Port
from palmgate_device.door.desk import Desk, Recognition
from palmgate_device.door.doorway import Change
from palmgate_device.door.enrolling import Request
from palmgate_device.door.entrance import Entrance
from palmgate_device.door.flow import Flow, Need
from palmgate_device.door.guard import Guard
from palmgate_device.door.links import Links
from palmgate_device.door.mailbox import Mailbox
from palmgate_device.door.registrar import Registrar
from palmgate_device.door.setup import Setup
from palmgate_device.door.view import Part, Progress, Prompt, Screen, Stage, Status
from palmgate_device.door.viewfinder import Viewfinder
from palmgate_device.hardware.clock import Clock
from palmgate_device.records.vocabulary import Event, Reason

FRAME_WAIT_S = 0.1
GLANCE_S = 0.2
"""Between frames while nobody is being recognised, and between steps while nothing happens."""
OUTCOME_KEPT_S = 10.0
"""A finished enrolment names someone who may then be erased, so it is soon forgotten."""
_LOGGED_AS = {
    Change.EXIT_REQUESTED: (Event.EXIT_REQUESTED, ""),
    Change.OPENED: (Event.DOOR_OPENED, ""),
    Change.CLOSED: (Event.DOOR_CLOSED, ""),
    Change.FORCED_OPEN: (Event.FORCED_OPEN, ""),
    Change.HELD_OPEN: (Event.HELD_OPEN, ""),
    Change.DOOR_ALARM_ENDED: (Event.ALARM_CLEARED, "the door is shut"),
    Change.TAMPERED: (Event.TAMPER, ""),
    Change.TAMPER_ENDED: (Event.ALARM_CLEARED, "the case is shut"),
}


class Terminal:
    """Its methods belong to the door loop's thread, but for `status`. Others use a Remote."""

    def __init__(self, data_dir: Path, setup: Setup, guard: Guard, clock: Clock) -> None:
        self.setup, self.guard, self.now = setup, guard, clock.monotonic
        self.desk = Desk(data_dir, setup.config, setup.settings, clock)
        self.flow = Flow(setup.settings)
        self.mailbox, self.viewfinder = Mailbox(self.now), Viewfinder(self.now)
        self.stepped_at = self.now()
        self._entrance = Entrance(self.flow, self.desk, guard, self.now)
        self._links = Links()
        self.desk.on_entry, self._entrance.on_timing = self._links.on_event, self._links.on_timing
        self._registrar: Registrar | None = None
        self._progress: Progress | None = None
        self._screen = Screen(Prompt.OUT_OF_SERVICE, Prompt.OUT_OF_SERVICE.words)
        self._glance_at = self._forget_at = -inf
        guard.on_change = self._doorway_changed

    def start(self, port: Port) -> None:
        if self.setup.camera:
            self.setup.camera.start()
        self._link(port)
        self.desk.note(Event.STARTED)

    def stop(self) -> None:
        self.interrupt("the terminal was stopped")
        self.desk.note(Event.STOPPED)
        self.desk.maintain(load=False)
        self._links.stop()
        if self.setup.camera:
            self.setup.camera.stop()
        self.desk.close()

    def switch(self, setup: Setup, recognition: Recognition | None, port: Port) -> None:
        """Go on with another setup. A camera or bridges that it shares with this one run on."""
        assert setup.config and setup.camera
        self.interrupt("the config was reloaded")
        old, self.setup = self.setup, setup
        self.flow.settings = self.guard.settings = setup.settings
        # The old camera goes first: it may be a recording, and the new bridges real.
        if setup.camera is not old.camera:
            if old.camera:
                old.camera.stop()
            setup.camera.start()
        self._link(port)
        self.desk.adopt(setup.config, setup.settings, recognition)

    def step(self) -> float:
        """Do what is due, and say how long the loop may rest."""
        # A camera that a reload has only just started hasn't got over the last one's fault yet.
        if (camera := self._camera_status()).state is not CameraState.STARTING:
            self.desk.report(Part.CAMERA, camera.problem)
        for part, problem in self._links.problems().items():
            self.desk.report(part, problem)
        self.desk.maintain()
        self.mailbox.work()
        self._keep_time()
        self._publish()
        rest_s = self._take_frame()
        self._publish()
        self.stepped_at = self.now()
        return 0.0 if self.desk.can_write_now else rest_s

    def status(self) -> Status:
        settings, camera, doorway = self.setup.settings, self._camera_status(), self.guard.doorway
        return Status(
            name=settings.name,
            mode=settings.mode.value,
            algorithms=self.setup.algorithms,
            false_accept_rate=self.setup.config.false_accept_rate if self.setup.config else 0.0,
            simulated_lock=settings.lock.pin is None,
            panel=self.setup.panel is not None,
            unlocked=self.guard.lock.unlocked,
            door_open=None if settings.inputs.contact is None else doorway.door_open,
            alarms=tuple(sorted(doorway.alarms)),
            faults=self.desk.faults,
            camera=camera.state.value,
            camera_live=camera.live,
            camera_restarts=camera.restarts,
            clock_source=self.desk.trust.source,
            paused=self.desk.paused,
            screen=self._screen,
            enrolment=self._progress,
        )

    def key(self, key: str) -> None:
        if self._registrar is None and self.setup.config:
            self.guard.beep()
            self._entrance.carry_out(self.flow.key(key, self.now()))

    def card(self, number: str) -> None:
        if self._registrar:
            self._registrar.card(number)
        elif self.setup.config:
            self._entrance.carry_out(self.flow.card(number, self.now()))

    def enrol(self, request: Request) -> None:
        if self._registrar:
            raise EnrolmentError("another enrolment is under way; wait for it, or cancel it")
        if request.card and self.setup.settings.card_reader is None:
            raise EnrolmentError("the terminal has no card reader; set door.card_reader")
        self._entrance.carry_out(self.flow.abandon(self.now()))
        self._registrar = Registrar(request, self.desk, self.now)
        self._progress = self._registrar.enrolling.progress

    def cancel_enrolment(self, why: str) -> None:
        if self._registrar:
            if not self._registrar.enrolling.progress.over:
                self._registrar.enrolling.fail(why)
            self._keep_time()

    def interrupt(self, why: str) -> None:
        """End the enrolment or attempt that is under way."""
        self.cancel_enrolment(why)
        self._entrance.carry_out(self.flow.abandon(self.now()))

    def _link(self, port: Port) -> None:
        self._entrance.panel = self.setup.panel
        self._links.keep_running(self.setup.bridges, port)

    def _camera_status(self) -> CameraStatus:
        return self.setup.camera.status if self.setup.camera else CameraStatus()

    def _doorway_changed(self, change: Change) -> None:
        event, detail = _LOGGED_AS[change]
        self.desk.note(event, detail=detail)
        self.mailbox.wake()

    def _keep_time(self) -> None:
        flow, entrance = self.flow, self._entrance
        if not entrance.can_see and flow.need(self.now()) is Need.HAND:
            entrance.carry_out(flow.fail(Reason.FAULT, None, self.now()))
        entrance.carry_out(flow.tick(self.now()))
        if registrar := self._registrar:
            registrar.tick()
            self._progress = progress = registrar.enrolling.progress
            if progress.over:
                self._registrar, self._forget_at = None, self.now() + OUTCOME_KEPT_S
                registrar.finish()
                done = progress.stage is Stage.DONE
                flow.show(Prompt.ENROLLED if done else Prompt.NOT_ENROLLED, self.now())
                flow.await_departure(self.now())
        elif self.now() >= self._forget_at:
            self._progress = None

    def _need(self) -> Need:
        if not self._entrance.can_see:
            return Need.NOTHING
        if self._registrar:
            return Need.HAND if self._registrar.enrolling.needs_frames else Need.NOTHING
        return self.flow.need(self.now())

    def _take_frame(self) -> float:
        need, camera = self._need(), self.setup.camera
        if camera is None or (need is Need.NOTHING and not self.viewfinder.wanted):
            return GLANCE_S
        if need is not Need.HAND:
            if (early_s := self._glance_at - self.now()) > 0:
                return early_s
            self._glance_at = self.now() + GLANCE_S
        if frame := camera.read(FRAME_WAIT_S):
            eyes = self._registrar or self._entrance
            seen = None if need is Need.NOTHING else eyes.see(frame)
            self.viewfinder.offer(frame.image, seen)
        return 0.0 if Need.HAND in (need, self._need()) else GLANCE_S

    def _publish(self) -> None:
        if self._registrar:
            self._screen = self._registrar.enrolling.screen
        else:
            self._screen = self.flow.screen(self.now(), self._entrance.can_see)
        self.guard.show(self._screen.prompt)
        self.guard.lamp = self._need() in (Need.HAND, Need.DEPARTURE)
        if self.setup.bridges:
            self._links.on_status(self.status())
