"""`palmgate run`, and the commands that talk to a running terminal."""

import signal
import time
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from palmgate.errors import EnrolmentError, InputError
from palmgate_device.cli.common import AsJson, Exit, Site, say, say_json, warn
from palmgate_device.cli.office import actor

if TYPE_CHECKING:
    from palmgate_device.control import Control
    from palmgate_device.door.service import Service
    from palmgate_device.door.view import Progress

app = typer.Typer()

FOLLOW_S = 0.2
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGABRT)
"""systemd's watchdog sends the last."""


@app.command("run")
def run_command(context: typer.Context) -> None:
    """Run the door terminal. Without a lock in the config, the lock is simulated."""
    from palmgate_device.door.service import Service

    site: Site = context.obj
    serve(Service(site.data_dir, site.config))


def serve(service: "Service") -> None:
    """Run a terminal in the foreground, until a signal stops it."""
    from palmgate_device.door.commentary import Commentary

    stopped_by: list[int] = []

    def stop(number: int, _: object) -> None:
        stopped_by.append(number)
        service.stopping = True

    def reload(*_: object) -> None:
        service.reload_wanted = True

    def tell(text: str) -> None:
        with suppress(OSError):  # A closed pipe or a full disk is no reason to stop the door.
            say(text)

    for number in STOP_SIGNALS:
        signal.signal(number, stop)
    signal.signal(signal.SIGHUP, reload)
    status, console = service.remote.status(), service.terminal.setup.console
    tell(f"{status.name} is running in {status.mode} mode.")
    if status.simulated_lock and not status.panel:
        tell("The lock is simulated: no door will open until the config gives [door.lock] a pin.")
    if console and console.enabled:
        host = f"[{console.host}]" if console.host.version == 6 else console.host
        tell(f"console: http{'s' if console.tls else ''}://{host}:{console.port}")
        tell(f"door screen: http://127.0.0.1:{console.screen_port}")
    service.on_status = Commentary(tell).follow
    service.on_rejected = lambda problem: tell(f"reload: {problem}")
    service.run()
    if signal.SIGABRT in stopped_by:
        warn("error: stopped by the watchdog; the door is locked")
        raise SystemExit(Exit.ERROR)
    tell("Stopped. The door is locked.")


@app.command("status")
def status_command(context: typer.Context, as_json: AsJson = False) -> None:
    """Show how the running terminal is."""
    from palmgate_device.door.commentary import summary

    status = _control(context).status()
    if as_json:
        say_json(asdict(status))
        return
    say(f"{status.name}, in {status.mode} mode{', paused for a restore' if status.paused else ''}")
    for part, state in (*summary(status), ("screen", status.screen.text)):
        say(f"{part}: {state}")


@app.command("unlock")
def unlock_command(context: typer.Context) -> None:
    """Release the running terminal's door once. It is logged."""
    _control(context).unlock(actor())
    say("Released.")


@app.command("reload")
def reload_command(context: typer.Context) -> None:
    """Make the running terminal read its config again. A bad one is rejected."""
    _control(context).reload(actor())
    say("Reloaded.")


@app.command("trust-clock")
def trust_clock_command(context: typer.Context) -> None:
    """Confirm that the running terminal's clock is right, until the next boot."""
    shown = _control(context).trust_clock(actor())
    say(f"The clock is trusted at {shown:%A %Y-%m-%d %H:%M %z}. If it's wrong, set it and repeat.")


@app.command("relock")
def relock_command(context: typer.Context) -> None:
    """Lock the door after a terminal was killed. It reads no config."""
    from palmgate_device.hardware.relock import relock

    pin = relock(context.obj.data_dir)
    say("No real lock has been in use here." if pin is None else f"Locked (GPIO {pin}).")


@app.command("enroll-at-door")
def enroll_at_door_command(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The person's name.")],
    consent: Annotated[
        bool, typer.Option("--consent", help="They agree to their hand being stored.")
    ] = False,
    hands: Annotated[int, typer.Option(min=0, max=2, help="0 reads only a card.")] = 1,
    card: Annotated[bool, typer.Option("--card", help="Read their card at the end.")] = False,
) -> None:
    """Enrol someone at the running terminal, which guides them and ends with a test match."""
    from palmgate_device.cli.office import operations

    if hands and not consent:
        raise InputError(f"ask {name!r} whether their hand may be stored; if so, add --consent")
    control = _control(context)
    control.enrol(name, actor(), hands, card)
    try:
        progress = _follow(control)
    except KeyboardInterrupt:
        control.cancel_enrolment()
        raise
    if progress.problem:
        raise EnrolmentError(progress.problem)
    say(f"Enrolled {progress.name}.")
    with operations(context.obj) as office:
        profile = office.people.show(name)
        if not (profile.has_code or profile.has_card):
            say(f"Their code, which can't be shown again: {office.people.issue_code(name)}")


def _follow(control: "Control") -> "Progress":
    said = ""
    while True:
        status = control.status()
        if (progress := status.enrolment) is None:
            raise EnrolmentError("the terminal has lost track of the enrolment; see `palmgate log`")
        if progress.over:
            return progress
        count = f"hand {progress.hand}, {progress.samples} of {progress.samples_wanted}"
        line = f"{count if progress.stage == 'sampling' else progress.stage}: {status.screen.text}"
        if line != said:
            warn(said := line)
        time.sleep(FOLLOW_S)


def _control(context: typer.Context) -> "Control":
    from palmgate_device.control import Control

    return Control(context.obj.data_dir)
