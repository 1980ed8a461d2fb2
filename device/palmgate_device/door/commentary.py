"""The terminal's state in words, for `run` and `status`. They name nobody: journals are kept."""

from collections.abc import Callable

from palmgate_device.door.view import Status


def lock_in_words(status: Status) -> str:
    if status.panel:
        return "the access panel's"
    state = "released" if status.unlocked else "locked"
    return f"{state} (simulated)" if status.simulated_lock else state


def camera_in_words(status: Status) -> str:
    return f"{status.camera} (recorded images)" if status.camera_live is False else status.camera


def summary(status: Status) -> list[tuple[str, str]]:
    """Each part of the terminal, and how it is."""
    door = {None: "no contact is wired", True: "open", False: "shut"}[status.door_open]
    untrusted = "not trusted, so time rules deny; see `palmgate trust-clock`"
    return [
        ("lock", lock_in_words(status)),
        ("door", door),
        ("camera", camera_in_words(status)),
        ("clock", f"trusted ({status.clock_source})" if status.clock_source else untrusted),
        ("alarms", ", ".join(each.replace("_", " ") for each in status.alarms) or "none"),
        *((f"{part} fault", problem) for part, problem in status.faults.items()),
    ]


class Commentary:
    """Says a line for each part that changes, and nothing while nothing does."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._said: dict[str, str] = {}

    def follow(self, status: Status) -> None:
        before, self._said = self._said, dict(summary(status))
        for part, state in (dict.fromkeys(before, "over") | self._said).items():
            if state != before.get(part):
                self._say(f"{part}: {state}")
