import time

import numpy as np
import pytest

import palmgate
from palmgate.decision import Outcome
from palmgate.drawn import empty_scene
from palmgate.errors import (
    EnrolmentError,
    InputError,
    NotCalibratedError,
    NoUsableHandError,
    UnknownPersonError,
)
from palmgate.values import Hint
from support import EXAMPLES
from support.shots import photo, photos


def test_the_enrolled_hand_matches_and_no_other(gate):
    gate.enroll("ada", photos(0))
    gate.enroll("ben", photos(1))
    assert gate.verify("ada", photo(0, 5)).accepted
    assert gate.identify(photo(1, 5)).person == "ben"
    for other in (photo(1, 5), photo(0, 5, left=True), photo(0, 5, left=True)[:, ::-1]):
        decision = gate.verify("ada", other)
        assert (decision.outcome, decision.person, bool(decision)) == (
            Outcome.NO_MATCH,
            None,
            False,
        )
    assert gate.identify(photo(2)).person is None


def test_no_hand_is_a_retry_and_an_unknown_name_an_error(gate):
    assert gate.identify(photo(0)).outcome is Outcome.NO_MATCH
    gate.enroll("ada", photo(0))
    decision = gate.verify("ada", empty_scene())
    assert (decision.accepted, decision.outcome) == (False, Outcome.RETRY)
    assert not gate.verify("ada", []).accepted
    with pytest.raises(UnknownPersonError):
        gate.verify("eve", photo(0))
    with pytest.raises(InputError):
        gate.verify("ada", None)


def test_a_dim_photo_still_verifies(gate):
    gate.enroll("ada", photos(0))
    assert gate.verify("ada", photo(0, 5) // 3).accepted


def test_a_known_name_gains_samples_or_a_hand(gate):
    first = gate.enroll("Ada  Lovelace", [photo(0), empty_scene()])
    assert first.samples == 1 and [number for number, _ in first.skipped] == [1]
    assert isinstance(first.skipped[0][1], Hint)
    assert not gate.enroll("ada lovelace", photo(0, 1)).new_hand
    person = gate.enroll("ADA LOVELACE ", photos(0, left=True)).person
    assert (person.name, person.hands, person.samples) == ("Ada  Lovelace", 2, 4)
    assert gate.verify("ada lovelace", photo(0, 5, left=True)).accepted


@pytest.mark.parametrize(
    ("images", "error", "told"),
    [
        (lambda: [photo(1), photo(2)], EnrolmentError, "not all of one hand"),
        (lambda: [*photos(1), *photos(2)], EnrolmentError, "not all of one hand"),
        (lambda: [photo(0, 5)], EnrolmentError, "already enrolled as 'ada'"),
        (lambda: [empty_scene()], NoUsableHandError, "no usable image"),
        (lambda: [photo(1), "missing.png"], InputError, "missing.png"),
        (list, EnrolmentError, "1 to 50"),
        (lambda: [photo(1)] * 51, EnrolmentError, "1 to 50"),
    ],
)
def test_a_refused_enrolment_stores_nothing(gate, images, error, told):
    gate.enroll("ada", photos(0))
    before = gate.people.all()
    with pytest.raises(error, match=told):
        gate.enroll("ben", images())
    assert gate.people.all() == before


def test_an_enrolment_that_fails_half_way_stores_nothing(gate):
    gate.store.rows(
        """CREATE TRIGGER full_disk BEFORE INSERT ON samples WHEN (SELECT count(*) FROM samples)
           BEGIN SELECT RAISE(ABORT, 'disk full'); END"""
    )
    with pytest.raises(palmgate.PalmgateError, match="disk full"):
        gate.enroll("ada", photos(0))
    assert gate.people.all() == [] and gate.store.rows("SELECT * FROM samples") == []


def test_one_hand_under_two_names_names_nobody(gate):
    gate.enroll("ada", photos(0))
    probe, samples, twin = (
        gate.look(photo(0, 2)),
        gate.recogniser.samples,
        gate.people.ensure("twin"),
    )
    samples.add(twin.id, samples.add_hand(twin.id), probe.crops[0], probe.features[0])
    decision = gate.identify(photo(0, 5))
    assert (decision.outcome, decision.person) == (Outcome.AMBIGUOUS, None)


def test_two_peoples_images_in_one_search_name_nobody(gate):
    gate.enroll("ada", photos(0))
    gate.enroll("ben", photos(1))
    assert gate.identify([photo(0, 5), photo(1, 5)]).outcome is Outcome.AMBIGUOUS


def test_more_frames_and_more_hands_each_raise_the_chance(gate):
    gate.enroll("ada", photos(0))
    probe = gate.look(photo(0, 5))
    alone = gate.verify("ada", probe).chance
    assert gate.verify("ada", [probe] * 4).chance / alone == pytest.approx(4 + 1)  # Their stack.
    gate.enroll("ben", photos(1))
    assert gate.identify(probe).chance / alone == pytest.approx(2)


def test_another_process_s_changes_are_seen_at_once(gate):
    with palmgate.open(gate.store.data_dir) as other:
        other.enroll("ada", photos(0))
        assert gate.identify(photo(0, 5)).person == "ada"
        other.enroll("ben", photos(1))
        other.remove("ada")
    assert gate.identify(photo(0, 5)).person is None
    assert gate.identify(photo(1, 5)).person == "ben"


def test_the_gallery_names_nobody_until_it_is_whole(gate):
    gate.enroll("ada", photos(0))
    gate.enroll("ben", photos(1))
    gate.store.rows("UPDATE sketches SET stamp = 'an older release' WHERE sample_id > 2")
    with palmgate.open(gate.store.data_dir) as door:
        probe = door.look(photo(0, 5))
        assert door.recogniser.identify(probe, wait=False).outcome is Outcome.NOT_READY
        for _ in range(600):
            decision = door.recogniser.identify(probe, wait=False)
            if decision.outcome is not Outcome.NOT_READY:
                break
            time.sleep(0.05)
        assert decision.person == "ada"
        assert door.recogniser.identify(door.look(photo(1, 5)), wait=False).person == "ben"


def test_a_change_of_extractor_needs_no_new_enrolment(gate):
    gate.enroll("ada", photos(0, 3))
    with palmgate.open(gate.store.data_dir, EXAMPLES / "palm-sift-sgr.toml") as changed:
        assert changed.identify(photo(0, 5)).person == "ada"
        assert not changed.verify("ada", photo(1)).accepted
    assert gate.verify("ada", photo(0, 5)).accepted


def test_another_trait_needs_its_own_enrolment(gate):
    gate.enroll("ada", photo(0))
    with (
        palmgate.open(gate.store.data_dir, EXAMPLES / "knuckle.toml") as knuckles,
        pytest.raises(InputError, match="no knuckle enrolled"),
    ):
        knuckles.verify("ada", photo(0))


def test_an_uncalibrated_set_up_decides_nothing(gate, tmp_path):
    gate.enroll("ada", photo(0))
    (tmp_path / "odd.toml").write_text(
        'extractor = {plugin = "sift", max_points = 99}\nmatcher.plugin = "svd-sgr"'
    )
    with (
        palmgate.open(gate.store.data_dir, tmp_path / "odd.toml") as odd,
        pytest.raises(NotCalibratedError, match="palmgate calibrate"),
    ):
        odd.verify("ada", photo(0))


@pytest.mark.parametrize("score", [np.nan, np.inf])
def test_a_broken_matcher_never_accepts(gate, monkeypatch, score):
    gate.enroll("ada", photo(0))
    monkeypatch.setattr(type(gate.pipeline.matcher), "score", lambda *_: np.array([[score]]))
    with pytest.raises(RuntimeError, match="finite"):
        gate.verify("ada", photo(1))
