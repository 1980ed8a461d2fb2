"""Real video, and photos stacked as visits. -s shows the figures."""

from collections import Counter, defaultdict
from contextlib import ExitStack

import numpy as np
import pytest

import palmgate
from palmgate.config import Config
from palmgate.errors import EnrolmentError
from palmgate.evaluation.conditions import Condition
from palmgate.evaluation.dataset import load_dataset
from palmgate.evaluation.scoring import evaluate
from palmgate.evaluation.summary import summarise
from palmgate.posture import is_open
from palmgate.recording import Recording
from palmgate.values import Frame, Sighting
from support import real_set
from support.clips import clips, followed
from support.finders import finder


class Remembering:
    """A finder that searches each frame once. Every attempt plays a clip from its start."""

    def __init__(self, finder):
        self.trait, self._finder, self.seen = finder.trait, finder, {}

    def find(self, frame, previous):
        if id(frame) not in self.seen:
            self.seen[id(frame)] = self._finder.find(frame, previous)
        return self.seen[id(frame)]


def recording(frames, played):
    """It notes the time of each frame that is read."""
    return Recording(played.append(seconds) or Frame(image, seconds) for image, seconds in frames)


@pytest.mark.parametrize("fps", [None, 8])
def test_every_ordered_pair_of_visits(tmp_path, fps):
    everything, outcomes, waits = clips("opens", "held", "turns"), Counter(), defaultdict(list)
    with ExitStack() as doors:
        gates, remembering = {}, Remembering(finder("palm"))
        for number, clip in enumerate(everything):
            gate = doors.enter_context(palmgate.open(tmp_path / str(number)))
            try:
                gate.enroll("owner", recording(clip.timed(clip.filmed(), fps), []))
                gates[clip], gate.pipeline.finder = gate, remembering
            except EnrolmentError as error:
                print(f"\n{clip.name}: {error}")
        for clip in everything:
            frames, remembering.seen = list(clip.timed(clip.filmed(), fps)), {}
            opened_at = next(
                seconds
                for _, seen, seconds in followed(frames)
                if isinstance(seen, Sighting) and is_open(seen.landmarks)
            )
            for enrolled, gate in gates.items():
                own = enrolled.hand == clip.hand
                ways = [False, True] if own and clip.movement == "opens" else [False]
                for live in ways if enrolled != clip else []:
                    decision = gate.verify("owner", recording(frames, played := []), live=live)
                    outcomes["owner" if own else "stranger", live, decision.outcome.value] += 1
                    if own:
                        waits[live].append(played[-1] - opened_at)
    print(f"\n{fps or 'own'} frames a second: {sorted(outcomes.items())}")
    for live, taken in waits.items():
        middle, slow = np.percentile(taken, [50, 90])
        print(f"First open frame to the decision, {live=}: {middle:.2f} s, 90% within {slow:.2f} s")
    assert outcomes["owner", False, "match"] >= 51
    assert not outcomes["stranger", False, "match"]


def test_four_frames_of_a_poor_camera_against_four():
    bursts = load_dataset(real_set("casia-hand")).in_bursts()
    summary = summarise(evaluate(Config(), bursts, condition=Condition.WEBCAM))
    print(f"\n{dict(summary.lines())}")
    assert summary.decisions.false_rejects <= 0.03 * summary.genuine_pairs
    assert not summary.decisions.false_accepts
