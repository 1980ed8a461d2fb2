"""Samples, which are the enrolment of record, and the features and sketches cached from them."""

import json
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from palmgate.contracts import Shortlists
from palmgate.errors import StoreError
from palmgate.pipeline import Pipeline
from palmgate.search import Index
from palmgate.store.database import Store
from palmgate.store.packing import pack, unpack
from palmgate.store.vault import Vault
from palmgate.values import Crop, Features


class Samples:
    """The samples of a pipeline's trait. Each is sealed to its row and to its person."""

    def __init__(self, store: Store, pipeline: Pipeline) -> None:
        self._store, self._vault, self._pipeline = store, store.vault, pipeline
        self._stamps = {"features": pipeline.features_stamp, "sketches": pipeline.stamp}

    def revision(self) -> bytes:
        """A value that changes whenever a sample comes or goes."""
        return bytes(self._store.rows("SELECT revision FROM store")[0][0])

    def index(self, person: int | None = None) -> Index:
        """Everyone's samples, or one person's, oldest first."""
        whose, values = ("", []) if person is None else ("AND person_id = ?", [person])
        rows = self._store.rows(
            f"""SELECT samples.id, hand_id, person_id, part
                FROM hands CROSS JOIN samples ON hand_id = hands.id WHERE trait = ? {whose}""",
            [self._pipeline.trait.value, *values],
        )
        samples, hands, people = (np.array([row[n] for row in rows], np.int64) for n in range(3))
        index = Index(samples, hands, people, np.array([row[3] for row in rows], np.str_))
        return index.only(np.argsort(samples))

    def add_hand(self, person: int) -> int:
        insert = "INSERT INTO hands (person_id, trait) VALUES (?, ?)"
        self._store.rows(insert, [person, self._pipeline.trait.value])
        return self._last_id()

    def add(self, person: int, hand: int, crop: Crop, features: Features) -> None:
        place = crop.corners.tolist(), crop.frame_size
        with self._store.transaction():
            self._store.rows(
                """INSERT INTO samples (hand_id, part, margin, corners, frame_size, sealed)
                   VALUES (?, ?, ?, ?, ?, x'')""",
                [hand, crop.part, crop.margin, *map(json.dumps, place)],
            )
            sample = self._last_id()
            png = cv2.imencode(".png", crop.image)[1].tobytes()
            sealed = self._vault.seal(png, "samples", sample, person)
            self._store.rows("UPDATE samples SET sealed = ? WHERE id = ?", [sealed, sample])
            self._cache(sample, person, features)

    def crop(self, sample: int, person: int) -> Crop:
        query = "SELECT sealed, part, margin, corners, frame_size FROM samples WHERE id = ?"
        rows = self._store.rows(query, [sample])
        if not rows:
            raise StoreError("a sample was removed while it was in use; try again")
        sealed, part, margin, *place = rows[0]
        corners, size = map(json.loads, place)
        png = np.frombuffer(open_sample(self._vault, sealed, sample, person), np.uint8)
        image = np.asarray(cv2.imdecode(png, cv2.IMREAD_GRAYSCALE))
        return Crop(
            image, part, margin, np.array(corners, np.float32).reshape(-1, 2), size and tuple(size)
        )

    def features(self, index: Index) -> list[Features]:
        """From the cache, or derived from the samples if the extractors have changed."""
        cached = self._cached("features", index)
        return [
            unpack(cached[sample]) if sample in cached else self.derive(sample, person)
            for sample, person in _owners(index)
        ]

    def sketches(self, index: Index) -> dict[int, NDArray[Any]]:
        """The sketches that are in the cache, by sample."""
        cached = self._cached("sketches", index)
        return {sample: np.frombuffer(sketch, np.uint8) for sample, sketch in cached.items()}

    def derive(self, sample: int, person: int) -> Features:
        """Extract a sample's features, and cache them and their sketch."""
        features = self._pipeline.extract(self.crop(sample, person))
        self._cache(sample, person, features)
        return features

    def _cache(self, sample: int, person: int, features: Features) -> None:
        contents = {"features": pack(features)}
        if isinstance(self._pipeline.matcher, Shortlists):
            contents["sketches"] = self._pipeline.matcher.sketch(features).tobytes()
        with self._store.transaction():
            for table, content in contents.items():
                stamp = self._stamps[table]
                self._store.rows(
                    f"""INSERT OR REPLACE INTO {table} (sample_id, stamp, sealed)
                        SELECT id, ?, ? FROM samples WHERE id = ?""",
                    [stamp, self._vault.seal(content, table, sample, person, stamp), sample],
                )

    def _cached(self, table: str, index: Index) -> dict[int, bytes]:
        people, stamp = dict(_owners(index)), self._stamps[table]
        rows = self._store.rows(
            f"""SELECT sample_id, sealed FROM {table}
                WHERE sample_id IN (SELECT value FROM json_each(?)) AND stamp = ?""",
            [json.dumps(list(people)), stamp],
        )
        return {
            sample: self._vault.open(sealed, table, sample, people[sample], stamp)
            for sample, sealed in rows
        }

    def _last_id(self) -> int:
        return int(self._store.rows("SELECT last_insert_rowid()")[0][0])


def open_sample(vault: Vault, sealed: bytes, sample: int, person: int) -> bytes:
    """A stored sample as a PNG file."""
    return vault.open(sealed, "samples", sample, person)


def _owners(index: Index) -> Sequence[tuple[int, int]]:
    return list(zip(index.samples.tolist(), index.people.tolist(), strict=True))
