"""What a running terminal shows of itself: to the person, the console and the bridges."""

from dataclasses import dataclass, field
from enum import StrEnum


class Prompt(StrEnum):
    """What the terminal asks of the person in front of it, or tells them."""

    READY = "ready"
    READY_FOR_HAND = "ready_for_hand"
    SHOW_HAND = "show_hand"
    OPEN_FINGERS = "open_fingers"
    CLOSE_FINGERS = "close_fingers"
    OPEN_HAND = "open_hand"
    CLOSE_HAND = "close_hand"
    ENTER_CODE = "enter_code"
    MOVE_HAND = "move_hand"
    OTHER_HAND = "other_hand"
    TAKE_HAND_AWAY = "take_hand_away"
    SHOW_CARD = "show_card"
    ASKING_PANEL = "asking_panel"
    GRANTED = "granted"
    ENROLLED = "enrolled"
    REFUSED = "refused"
    NOT_ALLOWED = "not_allowed"
    NOT_ENROLLED = "not_enrolled"
    WAIT = "wait"
    OUT_OF_SERVICE = "out_of_service"

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS = {
    Prompt.READY: "Show your card, or type your code",
    Prompt.READY_FOR_HAND: "Show your hand",
    Prompt.SHOW_HAND: "Hold your open hand up to the camera",
    Prompt.OPEN_FINGERS: "Spread your fingers",
    Prompt.CLOSE_FINGERS: "Fingers together",
    Prompt.OPEN_HAND: "Slowly open your hand",
    Prompt.CLOSE_HAND: "Slowly make a fist",
    Prompt.ENTER_CODE: "Type your code",
    Prompt.MOVE_HAND: "Move your hand a little",
    Prompt.OTHER_HAND: "Now your other hand",
    Prompt.TAKE_HAND_AWAY: "Take your hand away",
    Prompt.SHOW_CARD: "Hold your card to the reader",
    Prompt.ASKING_PANEL: "One moment",
    Prompt.GRANTED: "Come in",
    Prompt.ENROLLED: "You are enrolled",
    Prompt.REFUSED: "Not recognised. After several tries, wait a few minutes",
    Prompt.NOT_ALLOWED: "You may not enter now",
    Prompt.NOT_ENROLLED: "The enrolment did not finish",
    Prompt.WAIT: "Too many tries: please wait",
    Prompt.OUT_OF_SERVICE: "Out of service",
}


class Alarm(StrEnum):
    FORCED_OPEN = "forced_open"
    HELD_OPEN = "held_open"
    TAMPER = "tamper"


class Part(StrEnum):
    """What can be at fault while the exit button goes on working."""

    CAMERA = "camera"
    RECOGNITION = "recognition"
    STORE = "store"
    CONFIG = "config"
    KEYPAD = "keypad"
    CARD_READER = "card_reader"
    WIRING = "wiring"
    CONTROL = "control"
    CONSOLE = "console"
    MQTT = "mqtt"
    OSDP = "osdp"
    MONITORING = "monitoring"


@dataclass(frozen=True)
class Screen:
    """All that the door screen may show. It names nobody."""

    prompt: Prompt = Prompt.READY
    text: str = Prompt.READY.words
    """The prompt in words, or advice on holding the hand."""
    typed: int = 0
    """How many digits have been typed."""
    wait_seconds: int = 0


class Stage(StrEnum):
    """How far an enrolment at the terminal has come."""

    SAMPLING = "sampling"
    TESTING = "testing"
    CARD = "card"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class Progress:
    """An enrolment at the terminal, as its administrator follows it."""

    name: str
    stage: Stage
    hand: int
    """The hand in work, from 1."""
    hands: int
    samples: int
    """Taken so far of this hand."""
    samples_wanted: int
    problem: str = ""
    """Why it failed."""

    @property
    def over(self) -> bool:
        return self.stage in (Stage.DONE, Stage.FAILED)


@dataclass(frozen=True)
class Status:
    """The terminal at one moment. Only `screen` is for the public."""

    name: str = ""
    mode: str = ""
    algorithms: dict[str, str] = field(default_factory=dict)
    """The plugins in use, by kind."""
    false_accept_rate: float = 0.0
    simulated_lock: bool = True
    panel: bool = False
    """Whether an access panel owns the lock."""
    unlocked: bool = False
    door_open: bool | None = None
    """None without a door contact."""
    alarms: tuple[Alarm, ...] = ()
    faults: dict[Part, str] = field(default_factory=dict)
    camera: str = "starting"
    """A CameraState."""
    camera_live: bool | None = None
    """False for recorded images."""
    camera_restarts: int = 0
    clock_source: str | None = None
    """Why the clock is trusted, or None while it isn't."""
    paused: bool = False
    screen: Screen = Screen()
    enrolment: Progress | None = None
    """The enrolment in progress, or one that has just ended."""


@dataclass(frozen=True)
class Preview:
    """The camera's latest frame, for an administrator's eyes."""

    jpeg: bytes
    outlines: list[list[tuple[float, float]]]
    """The corners of each region that is read, from 0 to 1 across the picture."""
    landmarks: list[tuple[float, float]]
    """The hand's 21 joints in the same units, if they are known."""
    hint: str
