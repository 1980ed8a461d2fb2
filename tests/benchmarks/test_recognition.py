"""Recognition's speed and memory on one core, each beside the floor that is measured with it.

The floor is one pass of the full detector and one of the full landmark model. The galleries are
drawn crops; the frames are real.
"""

import os
import subprocess
import sys
from functools import partial
from itertools import cycle, islice
from statistics import median
from time import perf_counter

import cv2
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from threadpoolctl import threadpool_limits

import palmgate
from palmgate.drawn import DrawnHand
from palmgate.images import read_frame
from palmgate.plugin import Kind
from palmgate.values import Frame, Sighting
from palmgate.visit import Visit
from palmgate_plugins.roi import models
from support import EXAMPLES, real_hands, real_set
from support.clips import clips
from support.crowd import crowd, crowd_crop
from support.shots import run_palmgate

REAL_HANDS = 20
READY_AND_SEARCH = """
import sys, time, palmgate
with palmgate.open(sys.argv[1]) as gate:
    gate.identify(sys.argv[2])
    print(time.monotonic())
    for path in sys.argv[2:]:
        gate.identify(path)
print(next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))
"""


def milliseconds(work, inputs, rounds=200):
    times = []
    for _, given in zip(range(rounds), cycle(inputs)):
        started = perf_counter()
        work(given)
        times.append(1000 * (perf_counter() - started))
    return median(times)


@pytest.fixture(scope="module", autouse=True)
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        yield
    os.sched_setaffinity(0, cores)


@pytest.fixture
def show():
    networks = [Interpreter(model_content=each, num_threads=1) for each in models.load(None, True)]
    for network in networks:
        network.allocate_tensors()
        (given,) = network.get_input_details()
        network.set_tensor(given["index"], np.full(given["shape"], 0.5, np.float32))

    def show(work, time):
        floor = milliseconds(lambda _: [network.invoke() for network in networks], [None], 50)
        print(f"\n{work}: {time:,.1f} ms, {time / floor:,.2f} floors of {floor:.1f} ms", end="")

    return show


@pytest.fixture(scope="module")
def hands():
    return real_hands("casia-hand", REAL_HANDS)


@pytest.fixture(scope="module")
def probes(hands):
    return [(name, path) for name, images in hands.items() for path in images["probe"]]


@pytest.fixture(scope="module", params=[10, 1000, 10_000])
def gallery(request, hands):
    """A crowd, and the real hands on top of it."""
    folder = crowd(request.config.cache.mkdir(f"crowd-{request.param}"), request.param)
    with palmgate.open(folder) as gate:
        for name, images in hands.items():
            if gate.people.find(name):
                gate.remove(name)
            gate.enroll(name, images["enroll"])
        yield request.param, gate


def test_crop_to_decision(gallery, probes, show):
    size, gate = gallery
    sightings = [(name, gate.look(path).sighting) for name, path in probes]
    strangers = [("drawn 0", sighting) for _, sighting in sightings]
    for kind, pairs in (("own hand", sightings), ("stranger", strangers)):
        time = milliseconds(
            lambda pair: gate.recogniser.verify(pair[0], gate.pipeline.describe(pair[1])), pairs
        )
        show(f"ROI to 1:1 decision, {kind}, {size:,} hands", time)


def test_frame_to_decision(gallery, probes, show):
    size, gate = gallery
    frames = [read_frame(path) for _, path in probes]
    frames = [cv2.cvtColor(each, cv2.COLOR_GRAY2BGR) if each.ndim == 2 else each for each in frames]
    named = [gate.identify(frame).person for frame in frames]
    assert all(found in (name, None) for found, (name, _) in zip(named, probes, strict=True))
    show(f"Frame to 1:N decision, {size:,} hands", milliseconds(gate.identify, frames))
    print(f"; {sum(map(bool, named))} of {len(named)} named", end="")


def test_search(gallery, probes, show):
    size, gate = gallery
    real = [gate.look(path) for _, path in probes]
    drawn = [gate.pipeline.describe(Sighting((crowd_crop(n, 9),))) for n in range(10)]
    for kind, looked in (("real", real), ("drawn", drawn)):
        show(f"Search of {size:,} hands, {kind} probes", milliseconds(gate.identify, looked))


def test_start_and_memory(gallery, probes, show):
    size, gate = gallery
    command = [sys.executable, "-c", READY_AND_SEARCH, gate.store.data_dir]
    starts = []
    for _ in range(3):
        started = perf_counter()
        output = subprocess.check_output([*command, *(path for _, path in probes)], text=True)
        ready, kilobytes = map(float, output.split())
        starts.append(1000 * (ready - started))
    show(f"Start to first 1:N decision, {size:,} hands", median(starts))
    print(f"; peak memory {kilobytes * 1024 / 1e6:.0f} MB", end="")


def test_verify_as_a_process(gallery, probes, show):
    size, gate = gallery

    def verify(pair):
        assert run_palmgate("--data-dir", gate.store.data_dir, "verify", *pair).returncode in (0, 1)

    show(f"`palmgate verify`, {size:,} hands", milliseconds(verify, probes, 7))


@pytest.mark.parametrize("film", ["drawn", "real"])
def test_tracked_frame(gate, show, film):
    """A first frame is found and matched; a tracked one is followed, stacked and watched."""
    if film == "drawn":
        films = [list(islice(DrawnHand(0).film(), 100))]
    else:
        films = [each.at_door[::2] for each in clips("opens")]
    firsts = [frame for frames in films for frame in frames[::5]]
    gate.enroll("ada", [DrawnHand(0).photo(shot) for shot in range(3)])
    show(f"First frame at the door, {film}", milliseconds(partial(gate.verify, "ada"), firsts))
    stages = []
    for frames in films:
        visit, check = Visit(gate.pipeline), gate.config.choice(Kind.LIVENESS).create().begin()
        for number, image in enumerate(frames):
            started = perf_counter()
            seen = visit.see(Frame(image, number / 15))
            check.observe(image, seen, number / 15)
            if isinstance(seen, Sighting) and seen.tracked and visit.hint is None:
                stages.append([perf_counter() - started, *visit.seconds.values()])
    for name, taken in zip(("in all", "finding", "stacking"), np.transpose(stages), strict=True):
        show(f"Tracked frame of an open hand, {film}, {name}", 1000 * median(taken))
    show(f"Tracked frame of an open hand, {film}, mean", 1000 * np.mean(stages, axis=0)[0])


def test_the_papers_method_one_to_one(tmp_path, hands, probes, show):
    with palmgate.open(tmp_path, EXAMPLES / "palm-sift-sgr.toml") as gate:
        name, images = next(iter(hands.items()))
        gate.enroll(name, images["enroll"])
        frames = [read_frame(path) for _, path in probes]
        time = milliseconds(lambda frame: gate.verify(name, frame), frames, 100)
    show("Frame to 1:1 decision with palm-sift-sgr.toml", time)


def test_eval(tmp_path, show):
    started = perf_counter()
    result = run_palmgate("--data-dir", tmp_path, "eval", real_set("tongji-roi"), "--cropped")
    assert result.returncode == 0, result.stderr
    show("`palmgate eval` on tongji-roi", 1000 * (perf_counter() - started))
    print(f"\n{result.stdout}")
