"""A labelled set of visits: a folder with an index.csv, or with one sub-folder for each hand."""

from dataclasses import dataclass, replace
from pathlib import Path

from palmgate.errors import InputError
from palmgate.images import images_in
from palmgate.recording import VIDEO_SUFFIXES, Recording
from palmgate.tables import MAX_TABLE_BYTES, read_table

INDEX_FILE = "index.csv"
_ENROLLED_BY_ROLE = {"enroll": True, "enrol": True, "probe": False}


@dataclass(frozen=True)
class Entry:
    """One visit. `label` is its path as the index gives it."""

    label: str
    path: Path | tuple[Path, ...]
    """An image, a video or a folder of frames; or the frames one by one."""
    hand: str
    person: str
    enrolled: bool

    def recording(self) -> Recording:
        path = self.path
        return Recording.of_images(path) if isinstance(path, tuple) else Recording.of(path)


@dataclass(frozen=True)
class Dataset:
    name: str
    cropped: bool
    """Whether the images are regions of interest already."""
    enrolments: tuple[Entry, ...]
    probes: tuple[Entry, ...]

    @property
    def hands(self) -> list[str]:
        """The enrolled hands, in the order of the index."""
        return list(dict.fromkeys(entry.hand for entry in self.enrolments))

    def in_bursts(self) -> "Dataset":
        """The first half of each hand's photos as one visit to enrol, and the rest as a probe."""
        photos: dict[str, list[Entry]] = {}
        for entry in (*self.enrolments, *self.probes):
            photos.setdefault(entry.hand, []).append(entry)
        enrolments, probes = [], []
        for own in photos.values():
            paths = tuple(entry.path for entry in own if isinstance(entry.path, Path))
            if half := len(paths) // 2:
                enrolments.append(replace(own[0], path=paths[:half], enrolled=True))
                probes.append(replace(own[half], path=paths[half:], enrolled=False))
        return Dataset(f"{self.name} in bursts", self.cropped, tuple(enrolments), tuple(probes))


def load_dataset(folder: Path, cropped: bool = False, hands: int | None = None) -> Dataset:
    """Read a data set's labels, keeping only its first `hands` if that is given."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    index = next((path for path in folder.iterdir() if path.name.lower() == INDEX_FILE), None)
    entries = _from_index(index) if index else _from_folders(folder)
    kept = set(list(dict.fromkeys(entry.hand for entry in entries))[:hands])
    entries = [entry for entry in entries if entry.hand in kept]
    dataset = Dataset(
        folder.resolve().name,
        cropped,
        tuple(entry for entry in entries if entry.enrolled),
        tuple(entry for entry in entries if not entry.enrolled),
    )
    enrolled = set(dataset.hands)
    if len(enrolled) < 2 or not any(probe.hand in enrolled for probe in dataset.probes):
        raise InputError(
            f"{folder}: a data set needs two or more enrolled hands and a probe of one, "
            f"in an {INDEX_FILE} or in one sub-folder of images for each hand"
        )
    return dataset


def _from_index(index: Path) -> list[Entry]:
    with index.open("rb") as file:
        rows = read_table(file.read(MAX_TABLE_BYTES + 1), str(index), ("path", "hand", "role"))
    entries: dict[Path, Entry] = {}
    spellings: dict[str, str] = {}
    for row in rows:
        label, hand, role = (row.cells[column] for column in ("path", "hand", "role"))
        path, where = index.parent / label.replace("\\", "/"), f"{index}, line {row.line}"
        if role.lower() not in _ENROLLED_BY_ROLE:
            raise InputError(f"{where}: the role is {role!r}; it must be enroll or probe")
        if not hand:
            raise InputError(f"{where}: the hand is empty")
        if (spelt := spellings.setdefault(hand.casefold(), hand)) != hand:
            raise InputError(f"{where}: is the hand {hand!r} also {spelt!r}? Spell it one way")
        if not path.exists():
            raise InputError(f"{where}: there is no file or folder {label!r}")
        if path in entries:
            raise InputError(f"{where}: {label!r} is listed twice")
        person = row.cells.get("person") or hand
        entries[path] = Entry(label, path, hand, person, _ENROLLED_BY_ROLE[role.lower()])
    return list(entries.values())


def _from_folders(folder: Path) -> list[Entry]:
    """The first half of each hand's visits, by name, are enrolled, and the rest are probes."""
    entries = []
    for hand in sorted(folder.iterdir()):
        if hand.is_dir() and not hand.name.startswith("."):
            images = _visits_in(hand)
            entries += [
                Entry(f"{hand.name}/{path.name}", path, hand.name, hand.name, 2 * n < len(images))
                for n, path in enumerate(images)
            ]
    return entries


def _visits_in(hand: Path) -> list[Path]:
    """Its images, its videos, and its sub-folders of frames."""
    others = (
        path
        for path in hand.iterdir()
        if not path.name.startswith(".")
        and (images_in(path) if path.is_dir() else path.suffix.lower() in VIDEO_SUFFIXES)
    )
    return sorted([*images_in(hand), *others])
