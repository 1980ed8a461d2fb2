"""The door flow, told line by line, on drawn hands and a simulated lock."""

from collections.abc import Callable
from contextlib import closing
from itertools import cycle
from pathlib import Path

from palmgate.config import Config
from palmgate.drawn import DrawnHand
from palmgate.errors import PalmgateError
from palmgate.gate import Gate
from palmgate.values import Trait
from palmgate_device.door.setup import liveness_can_pass
from palmgate_device.door.simulation import FRAMES_PER_S, WIRING, Simulation
from palmgate_device.door.view import Prompt, Status
from palmgate_device.operations import Operations
from palmgate_device.records import Records

NAME = "dora"
OWN_SEED, STRANGER_SEED = 40, 41
ENROLLED_SHOTS = 3
ATTEMPT_S = 4.0
AFTERWARDS_S = 6.0


def show_door(data_dir: Path, config: Config, say: Callable[[str], None]) -> None:
    """Enrol one more drawn person in a data directory that is thrown away, and try the door."""
    own, stranger = DrawnHand(OWN_SEED), DrawnHand(STRANGER_SEED)
    with Gate(data_dir, config) as gate:
        trait = gate.pipeline.trait
        operations = Operations(Records(gate.store), "demo")
        photos = [own.photo(shot, trait) for shot in range(ENROLLED_SHOTS)]
        operations.enroll(gate, NAME, photos, consent=True)
        code = operations.people.issue_code(NAME)
    moving = trait is Trait.PALM and liveness_can_pass(config)  # Only palms are drawn in motion.
    photo = cycle([own.photo(ENROLLED_SHOTS, trait)])
    scenes = [
        (
            f"{NAME} types her code and shows her hand",
            own.film(0, FRAMES_PER_S) if moving else photo,
        ),
        ("A stranger types her code and shows their own", cycle([stranger.photo(0, trait)])),
        *([("The stranger tries a photo of her hand", photo)] if moving else []),
    ]
    door = {**WIRING, "liveness": moving, "attempt_seconds": ATTEMPT_S}
    wired = Config({**config.values, "door": door}, config.path)
    with closing(Simulation(data_dir, wired)) as simulation:
        simulation.on_step = _Narrator(say).tell
        say("At the door, with a simulated keypad, camera and lock:")
        for number, (title, frames) in enumerate(scenes):
            say(f"  {title}")
            granted = simulation.attempt(f"{code}#", frames) is Prompt.GRANTED
            entry = simulation.terminal.desk.last_entry()
            why = f". {entry.reason.words}" if entry.reason else ""
            say(f"    log:    {entry.event.words}{why}")
            if granted != (number == 0):
                raise PalmgateError("that answer is wrong; check the config's recogniser")
            simulation.step(AFTERWARDS_S)
        say("  Someone inside presses the exit button")
        simulation.press_exit()
        simulation.step(AFTERWARDS_S)


class _Narrator:
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._before = Status()

    def tell(self, status: Status) -> None:
        before, self._before = self._before, status
        if status.screen.prompt not in (before.screen.prompt, Prompt.READY):
            self._say(f"    screen: {status.screen.prompt.words}")
        if status.unlocked != before.unlocked:
            self._say(f"    lock:   {'released' if status.unlocked else 'locked again'}")
