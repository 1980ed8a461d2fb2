"""How often the finders succeed on the whole real sets, and what a frame costs them."""

from collections import Counter
from itertools import islice, pairwise
from statistics import median
from time import thread_time

import cv2
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from palmgate import quality
from palmgate.drawn import DrawnHand, empty_scene
from palmgate.values import Hint
from palmgate_plugins.roi import models
from palmgate_plugins.roi.box import Box, as_pairs, as_points, inside
from support import real_hands
from support.clutter import clutter, cut_out, pasted
from support.finders import SAME_PLACE, apart, box, finder, rescaled, seen
from support.switching import ORDERS, enrolled_then_switched
from support.views import OTHER_SCANNERS, at_size, backlit, grimy, through_a_poor_camera

cv2.setNumThreads(1)


def frames(name, step=1):
    paths = [path for hand in real_hands(name).values() for role in hand.values() for path in role]
    return (cv2.imread(str(path), cv2.IMREAD_ANYCOLOR) for path in paths[::step])


def outcome(name, frame):
    found = finder(name).find(frame)
    if isinstance(found, Hint):
        return found.value
    hints = [quality.check(crop, finder(name).trait) for crop in found.crops]
    return hints[0].value if all(hints) else "usable"


def placing(plain, frame, move):
    found = finder("palm").find(frame)
    if isinstance(found, Hint):
        return found.value
    return "placed" if apart(plain, found, move) < SAME_PLACE else "misplaced"


def share(title, outcomes, wanted):
    counts = Counter(outcomes)
    print(f"\n{title}: {counts[wanted] / counts.total():.2%} {wanted}, {dict(counts)}", end="")
    return counts[wanted] / counts.total()


@pytest.mark.parametrize(
    ("name", "data", "wanted", "least"),
    [
        ("palm", "casia-hand", "usable", 0.998),
        ("palm", "polyu-scan", "usable", 0.998),
        ("palm", "polyu-nir-scan", "usable", 0.995),
        ("palm", "casia-vein-hand", "usable", 0.995),
        ("palm", "11k-palm", "usable", 0.99),
        ("palm", "11k-back", "wrong_side", 0.95),
        ("palm-valleys", "casia-hand", "usable", 0.99),
        ("palm-valleys", "polyu-scan", "usable", 0.99),
        ("palm-valleys", "polyu-nir-scan", "usable", 0.995),
        ("knuckle", "11k-back", "usable", 0.95),
        ("knuckle", "11k-palm", "wrong_side", 0.95),
    ],
)
def test_rates(name, data, wanted, least):
    outcomes = (outcome(name, frame) for frame in frames(data))
    assert share(f"{name} on {data}", outcomes, wanted) >= least


@pytest.mark.parametrize(
    ("data", "step", "times", "least"), [("11k-palm", 1, 5, 0.99), ("casia-hand", 4, 1, 0.9)]
)
def test_on_clutter(data, step, times, least):
    rng, outcomes = np.random.default_rng(7), []
    for large in frames(data, step):
        photo, _ = rescaled(large, min(1, 800 / large.shape[1]))
        plain, mask = seen("palm", photo), cut_out(photo)
        for _ in range(times):
            outcomes.append(placing(plain, *pasted(photo, rng, mask=mask)))
    assert share(f"palm on {data} pasted on clutter", outcomes, "placed") >= least


@pytest.mark.parametrize(
    ("data", "step", "title", "changes"),
    [
        ("polyu-nir-scan", 5, "as other scanners", OTHER_SCANNERS.values()),
        ("polyu-scan", 5, "as other scanners", OTHER_SCANNERS.values()),
        ("casia-hand", 4, "through a poor camera", [through_a_poor_camera]),
        ("casia-hand", 4, "with grime", [grimy]),
        ("casia-hand", 4, "backlit", [backlit]),
    ],
)
def test_in_changed_frames(data, step, title, changes):
    outcomes = []
    for frame in frames(data, step):
        plain = seen("palm", frame)
        outcomes += [placing(plain, *change(frame)) for change in changes]
    assert share(f"palm on {data} {title}", outcomes, "placed") >= 0.98


@pytest.mark.parametrize(
    ("core_px", "wanted", "least"),
    [(16, "too_far", 0.9), (300, "placed", 0.9), (420, "too_near", 0.6), (520, "too_near", 0)],
)
def test_far_and_near(core_px, wanted, least):
    outcomes = []
    for photo in frames("11k-palm", 2):
        plain = seen("palm", photo)
        outcomes.append(placing(plain, *at_size(photo, plain, core_px)))
    assert share(f"palm on 11k-palm with a core of {core_px} px", outcomes, wanted) >= least


@pytest.mark.parametrize("order", ORDERS)
def test_enrolled_one_way_and_verified_the_other(order, tmp_path):
    hands = real_hands("casia-hand", 100)
    with enrolled_then_switched(tmp_path, hands, order) as gate:
        probes = [(name, path) for name, hand in hands.items() for path in hand["probe"]]
        outcomes = ["accepted" if gate.verify(*probe).accepted else "refused" for probe in probes]
    assert share(" then ".join(order), outcomes, "accepted") >= 0.98


def lone_fingers(photo):
    """For each finger that stands apart: the photo with all else painted white, and its core."""
    hand, mask = seen("knuckle-landmarks", photo), cut_out(photo)
    for number, corners in enumerate(hand.corners):
        core = box(corners)
        beside = core.place(np.array([0.44j, -0.44j, 0.64 + 0.44j, 0.64 - 0.44j]))
        if inside(beside, mask.shape).all() and not any(
            mask[int(p.imag), int(p.real)] for p in beside
        ):
            joints = as_points(hand.landmarks[5 + 4 * number :][:4])
            bone = as_pairs(np.append(joints, joints[-1] + 0.64 * core.across)).astype(np.int32)
            kept = cv2.polylines(np.zeros_like(mask), [bone], False, 1, round(0.83 * core.width))
            yield np.where(kept[..., None], photo, 255).astype(np.uint8), core


def test_close_ups_cut_from_whole_hands():
    rng, outcomes = np.random.default_rng(7), []
    for photo, core in (each for frame in frames("11k-back") for each in lone_fingers(frame)):
        for ahead, length in ((0.83, 3.2), (0.29, 2.0)):  # With the fingertip in view, and without.
            turn = np.exp(1j * (rng.uniform(-0.15, 0.15) + np.pi * rng.integers(2)))
            view = Box(core.place(ahead), core.across * length * turn, aspect=1.54 / length)
            frame = view.sample(photo, 640, cv2.BORDER_REPLICATE)
            found = finder("knuckle-outline").find(frame)
            if isinstance(found, Hint):
                outcomes.append(found.value)
                continue
            seen_as, middle = box(found.corners[0]), complex(*frame.shape[1::-1]) / 2
            seen_as = view.part((seen_as.centre - middle) / 640, seen_as.across / 640)
            near = abs(core.local(seen_as.centre)) < SAME_PLACE
            reversed_ = (seen_as.across / core.across).real < 0
            outcomes.append("reversed" if reversed_ else "placed" if near else "misplaced")
    assert share("knuckle-outline on fingers cut from 11k-back", outcomes, "placed") >= 0.9
    assert "reversed" not in outcomes


def test_cost():
    networks = [Interpreter(model_content=each, num_threads=1) for each in models.load(None, True)]
    for network in networks:
        network.allocate_tensors()

    def floors(title, cases):
        """Each frame is timed beside a floor of its own, so that a busy machine slows both."""
        ratios = []
        for case in cases:
            started = thread_time()
            finder("palm").find(*case)
            between = thread_time()
            for network in networks:
                network.invoke()
            ratios.append((between - started) / (thread_time() - between))
        print(f"\n{title}: {median(ratios):.2f} floors", end="")
        return median(ratios)

    real = list(frames("casia-hand", 20))
    film = list(islice(DrawnHand(1).film(), 40))
    followed = [(after, seen("palm", before)) for before, after in pairwise(film)]
    rng = np.random.default_rng(7)
    floors("a first frame of casia-hand", [(frame,) for frame in real])
    floors("a frame of polyu-scan", [(frame,) for frame in frames("polyu-scan", 6)])
    floors("a frame of polyu-nir-scan", [(frame,) for frame in frames("polyu-nir-scan", 6)])
    floors("an empty plain scene", [(empty_scene(shot),) for shot in range(20)])
    floors("empty clutter", [(clutter(rng),) for _ in range(40)])
    first = floors("a first drawn frame", [(frame,) for frame in film])
    assert floors("a followed drawn frame", followed) <= first / 2
