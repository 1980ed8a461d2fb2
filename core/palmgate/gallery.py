"""The 1:N gallery: every sample's sketch in memory, kept in step with the store."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np

from palmgate.contracts import Shortlists
from palmgate.pipeline import Pipeline
from palmgate.search import Index, Numbers
from palmgate.store.database import Store
from palmgate.store.samples import Samples

BATCH_SAMPLES = 2000
"""Sketches are read in batches, so that loading needs little more memory than holding them."""


class Gallery:
    """Gives the index of all samples, and never one that lacks any."""

    def __init__(self, store: Store, pipeline: Pipeline) -> None:
        self._data_dir, self._pipeline = store.data_dir, pipeline
        self._samples = Samples(store, pipeline)
        self._index: Index | None = None
        self._revision = b""
        self._worker = ThreadPoolExecutor(1, "gallery")
        self._rebuilding: Future[None] | None = None
        self._closing = threading.Event()

    def whole(self) -> Index:
        """The index, after deriving whatever the cache lacks."""
        while (missing := self._refresh()) is not None:
            self._derive(self._samples, missing)
        assert self._index is not None
        return self._index

    def if_ready(self) -> Index | None:
        """The index, or None while what the cache lacks is derived in the background."""
        if self._rebuilding is not None:
            if not self._rebuilding.done():
                return None
            finished, self._rebuilding = self._rebuilding, None
            finished.result()
        if (missing := self._refresh()) is None:
            return self._index
        self._rebuilding = self._worker.submit(self._derive_apart, missing)
        return None

    def close(self) -> None:
        self._closing.set()
        self._worker.shutdown()

    def _refresh(self) -> Index | None:
        """Catch up with the store, or give the samples whose sketches must be derived first."""
        revision = self._samples.revision()
        if revision == self._revision:
            return None
        index = self._samples.index()
        if isinstance(self._pipeline.matcher, Shortlists) and len(index):
            sketches, found = None, np.zeros(len(index), bool)
            for rows, batch in self._sketches(index):
                if sketches is None:
                    sketches = np.empty((len(index), batch.shape[1]), np.uint8)
                sketches[rows], found[rows] = batch, True
            if not found.all():
                return index.only(~found)
            index = replace(index, sketches=sketches)
        self._index, self._revision = index, revision
        return None

    def _sketches(self, index: Index) -> Iterator[tuple[Numbers, Numbers]]:
        """Rows of the index with their sketches: from memory where possible, else the cache."""
        old = self._index
        for start in range(0, len(index), BATCH_SAMPLES):
            rows = np.arange(start, min(start + BATCH_SAMPLES, len(index)))
            if old is not None and old.sketches is not None:
                places = np.searchsorted(old.samples, index.samples[rows]).clip(max=len(old) - 1)
                held = old.samples[places] == index.samples[rows]
                yield rows[held], old.sketches[places[held]]
                rows = rows[~held]
            if cached := self._samples.sketches(index.only(rows)):
                yield np.searchsorted(index.samples, list(cached)), np.stack(list(cached.values()))

    def _derive_apart(self, missing: Index) -> None:
        with closing(Store(self._data_dir)) as store:
            self._derive(Samples(store, self._pipeline), missing)

    def _derive(self, samples: Samples, missing: Index) -> None:
        for sample, person in zip(missing.samples.tolist(), missing.people.tolist(), strict=True):
            if self._closing.is_set():
                return
            samples.derive(sample, person)
