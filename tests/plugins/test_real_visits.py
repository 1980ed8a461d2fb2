"""Real video, poor cameras and dirty hands through the Python API."""

from itertools import islice

import pytest

from palmgate.decision import Outcome
from palmgate.errors import EnrolmentError, NoUsableHandError
from palmgate.evaluation.conditions import Condition
from palmgate.images import read_frame
from palmgate.recording import Recording
from palmgate.values import Frame, Hint
from support import real_hands, real_set
from support.views import grimy, through_a_poor_camera


def visit(name, fps=None):
    recording = Recording.of(real_set("home-clips") / name)
    return Recording(islice(recording.frames, 0, None, round(30 / fps))) if fps else recording


@pytest.mark.parametrize(
    ("enrolled", "later", "fps"),
    [
        ("k/1", "k/5", None),
        ("k/5", "k/1", None),
        ("k/2", "k/6", None),
        ("j/1", "j/2", None),
        ("c/1.mp4", "c/3.mp4", 8),
        ("d/2.mp4", "d/1.mp4", 8),
    ],
)
def test_owners_get_in_on_webcams_and_phones(gate, enrolled, later, fps):
    gate.enroll("owner", visit(enrolled, fps))
    assert gate.verify("owner", visit(later, fps))
    assert not gate.verify("owner", visit("k/3" if enrolled[0] != "k" else "j/1"))


def test_a_fist_is_asked_to_open_and_is_not_enrolled(gate):
    gate.enroll("owner", visit("a/1.mp4"))
    fist = list(islice(visit("a/3.mp4").frames, 10))
    for shown in (fist[0].image, Recording(fist)):
        decision = gate.verify("owner", shown)
        assert (decision.outcome, decision.hint) == (Outcome.RETRY, Hint.CLOSED)
        with pytest.raises(NoUsableHandError, match="Open your hand"):
            gate.enroll("other", shown)


def test_photos_from_a_poor_camera_gain_from_each_other_and_still_must_be_of_one_hand(gate):
    hands = [
        [through_a_poor_camera(read_frame(path))[0] for path in hand["enroll"] + hand["probe"]]
        for hand in real_hands("casia-hand", 6).values()
    ]
    for number, own in enumerate(hands):
        with pytest.raises(EnrolmentError, match="not all of one hand"):
            gate.enroll("mixed", [*own[:3], hands[number - 1][0]])
        assert gate.enroll(str(number), own[:4]).samples == 4 + 1
        assert gate.verify(str(number), own[4:])
        assert not gate.verify(str(number), hands[number - 1][4:])


def test_a_dirty_hand_matches_its_clean_enrolment_alone(gate):
    hands = real_hands("casia-hand", 8)
    for name, hand in hands.items():
        gate.enroll(name, hand["enroll"])
    named = [
        gate.identify(grimy(read_frame(hand["probe"][0]))[0]).person for hand in hands.values()
    ]
    assert all(found in (name, None) for found, name in zip(named, hands, strict=True))
    assert named.count(None) <= 1


def test_grime_moves_with_the_hand(gate):
    frames = [each.image for each in islice(visit("k/3").frames, 2)]
    frames[1] = frames[1][:, 40:]
    frames[0] = frames[0][:, :-40]
    spoilt = Condition.DIRTY.spoil(map(Frame, frames), False, gate.pipeline.finder)
    first, second = (each.image / (clean + 1.0) for each, clean in zip(spoilt, frames, strict=True))
    palm = slice(250, 350), slice(260, 360)
    moved = slice(250, 350), slice(220, 320)
    assert abs(first[palm] - second[moved]).mean() < abs(first[palm] - second[palm]).mean() / 1.5
