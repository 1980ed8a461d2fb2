"""What each kind of plugin does."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import Any, Protocol, runtime_checkable

from numpy.typing import NDArray

from palmgate.values import Arrays, Crop, Features, Floats, Hint, Image, Sighting, Trait

KEYPOINTS = "keypoints"
"""The kind of features that the keypoint extractors and matchers share.

`points` is (N, 2) float32: x, y in the pixels of a core that is 128 px high.
`descriptors` is (N, D) float32, each row of unit length. N may be 0.
"""


class Capture(Protocol):
    """A source of frames. Making one touches no hardware; `open` does. Faults are CameraError."""

    @property
    def live(self) -> bool:
        """False for recorded images, which never open a real lock. Final once opened."""

    def open(self) -> None:
        """Start delivering frames."""

    def read(self) -> Image | None:
        """The next frame, or None when a recording has ended."""

    def close(self) -> None:
        """Let go of the source. Safe to call at any time."""


@runtime_checkable
class KeepsTime(Protocol):
    """A source with a clock of its own, as a recording has."""

    @property
    def seconds(self) -> float:
        """When the frame that was last read was taken. It only ever rises."""


class RoiFinder(Protocol):
    """Finds the hand in a frame and cuts its regions of interest."""

    @property
    def trait(self) -> Trait:
        """Whose canonical frame the crops are in."""

    def find(self, frame: Image, previous: Sighting | None = None) -> Sighting | Hint:
        """Find the hand, starting from where it was in the previous frame if that helps."""


@runtime_checkable
class NeedsFiles(Protocol):
    """A plugin that depends on files, such as models, which it may have to download."""

    def prepare(self, download: bool) -> None:
        """Load the files now. Without `download`, their absence is a PalmgateError."""


class Extractor(Protocol):
    """Turns a crop into named numeric arrays."""

    @property
    def kind(self) -> str:
        """The layout of the arrays. A matcher must accept it."""

    def extract(self, crop: Crop) -> Arrays:
        """Describe the crop. The same crop always gives the same arrays."""


class Matcher(Protocol):
    """Scores features against features."""

    @property
    def accepts(self) -> str:
        """The kind of features that it can compare."""

    @property
    def largest_gallery(self) -> int:
        """The most samples that a 1:N search may cover."""

    def score(self, probes: Sequence[Features], references: Sequence[Features]) -> Floats:
        """A (probes, references) matrix of finite scores, higher for more alike.

        Each score depends on its own pair alone, whatever else is in the batch.
        """


@runtime_checkable
class Fuses(Protocol):
    """A matcher that takes several extractors, and adds up their scores with weights."""

    def score_each(self, probes: Sequence[Features], references: Sequence[Features]) -> Floats:
        """The (extractors, probes, references) scores before fusion."""

    def weighted(self, weights: Sequence[float]) -> Matcher:
        """This matcher with one weight for each extractor, as calibration derived them."""


@runtime_checkable
class Shortlists(Protocol):
    """A matcher that can cheaply pick the samples that are worth a full match."""

    def sketch(self, reference: Features) -> NDArray[Any]:
        """A small uint8 vector, of one length for all samples, that stays in memory."""

    def shortlist(self, probe: Features, sketches: NDArray[Any]) -> NDArray[Any]:
        """The row numbers of the most promising sketches, best first."""


@runtime_checkable
class Explains(Protocol):
    """A matcher that can show what matched."""

    def correspondences(self, probe: Features, reference: Features) -> Floats:
        """Rows of x, y in the probe and x, y in the reference, from 0 to 1 across the core."""


class Finding(StrEnum):
    """Where a liveness check stands. Even its best finding grants nothing by itself."""

    OPEN_FINGERS = "open_fingers"
    CLOSE_FINGERS = "close_fingers"
    OPEN_HAND = "open_hand"
    CLOSE_HAND = "close_hand"
    NO_OBJECTION = "no_objection"
    """The check vouches for this frame: it shows skin that moved as a living hand does."""
    REFUSED = "refused"


class LivenessCheck(Protocol):
    """Watches one visit, from its first frame."""

    def observe(self, frame: Image, sighting: Sighting | Hint, seconds: float) -> Finding:
        """Take in the next frame, with its time on a monotonic clock."""


@runtime_checkable
class VouchesBack(Protocol):
    """A check that also vouches for earlier frames, as it must when a gesture ends in a fist."""

    @property
    def vouched(self) -> Collection[float]:
        """The times of all the frames so far that show the skin that moved."""


class Liveness(Protocol):
    """Tells a living hand from a picture of one. It can only refuse."""

    def begin(self) -> LivenessCheck:
        """Start watching a new visit."""
