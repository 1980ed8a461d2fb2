"""The pipeline over a data set, on every core."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from palmgate.config import Config
from palmgate.decision import Decision, Outcome
from palmgate.evaluation.conditions import Condition
from palmgate.evaluation.dataset import Entry
from palmgate.pipeline import Pipeline, Probe
from palmgate.playback import play, tries_of
from palmgate.values import Hint
from palmgate.visit import samples_of

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress: TypeAlias = Callable[[str, int, int], None]
"""Told a stage's name, how many of its items are done, and how many there are."""

BATCH_ITEMS = 16
WORTH_A_POOL_ITEMS = 100
"""Fewer are done sooner than processes can be started."""


def no_progress(stage: str, done: int, total: int) -> None:
    """Report nothing."""


@dataclass(frozen=True, eq=False)
class Pictures:
    """What one visit gave: the samples to enrol, or all the probes that an attempt would try."""

    probes: list[Probe]
    hint: Hint | None = None
    """Why there are none."""
    tries: int = 1
    """The most that the attempt could have put forward."""


@dataclass(frozen=True)
class Reader:
    """Takes a data set's visits to pictures. It can be sent to another process."""

    config: Config
    cropped: bool
    condition: Condition = Condition.CLEAN
    weights: tuple[float, ...] = ()

    @cached_property
    def pipeline(self) -> Pipeline:
        pipeline = Pipeline(self.config, self.cropped)
        pipeline.weigh(self.weights)
        return pipeline

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, (self.config, self.cropped, self.condition, self.weights)

    def __call__(self, entries: Sequence[Entry]) -> list[Pictures]:
        return [self._pictures(entry) for entry in entries]

    def _pictures(self, entry: Entry) -> Pictures:
        pipeline, recording = self.pipeline, entry.recording()
        frames = self.condition.spoil(recording.frames, entry.enrolled, pipeline.finder)
        recording = replace(recording, frames=frames)
        if entry.enrolled:
            samples = samples_of(pipeline, recording)
            return Pictures([], samples) if isinstance(samples, Hint) else Pictures(samples)
        probes = []

        def keep(probe: Probe, known: str | None) -> Decision:
            probes.append(probe)
            return Decision(Outcome.NO_MATCH)

        hint = play(pipeline, [recording], keep).decision.hint
        return Pictures(probes, None if probes else hint, tries_of([recording]))


def in_batches(
    work: Callable[[Sequence[Item]], list[Result]],
    items: Sequence[Item],
    stage: str,
    progress: Progress,
) -> list[Result]:
    """The results of `work` for all the items, in order."""
    batches = [items[start : start + BATCH_ITEMS] for start in range(0, len(items), BATCH_ITEMS)]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = None
    if cores != 1 and len(items) >= WORTH_A_POOL_ITEMS:
        # A forked process would inherit the threads of OpenCV and the progress bar half-way.
        pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _take_on, (work,))
    results: list[Result] = []
    try:
        progress(stage, 0, len(items))
        with _deaf_to_ctrl_c():
            finished = pool.map(_do, batches) if pool else map(work, batches)
        for done in finished:
            results += done
            progress(stage, len(results), len(items))
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
    return results


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Workers started in here stay deaf, so their parent stops them, without their tracebacks."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


_work: Callable[[Any], Any]
"""A worker process's job. It holds the references, so it is sent once and not with each batch."""


def _take_on(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    threadpool_limits(1)
    cv2.setNumThreads(1)


def _do(batch: Any) -> Any:
    return _work(batch)
