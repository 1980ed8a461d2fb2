"""Videos and folders of frames through the Python API, on drawn hands."""

from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

from palmgate.attempt import MOST_TRIES, Attempt, nobody, verifier
from palmgate.contracts import Finding
from palmgate.decision import Decision, Outcome
from palmgate.drawn import DrawnHand, Pose, empty_scene
from palmgate.errors import EnrolmentError, NoUsableHandError
from palmgate.recording import Recording
from palmgate.values import Frame, Hint, Sighting
from support.shots import photo, photos, write_video
from support.textures import levels


def film(seed, shot, count=12, fps=10):
    return list(islice(DrawnHand(seed).film(shot, fps), count))


def in_gloom(image, seed):
    """Against the light: the outline is plain, and the palm is dark and noisy."""
    cover = cv2.GaussianBlur((image[..., 2] > 90).astype(np.float32), (0, 0), 1.5)[..., None]
    noise = np.random.default_rng(seed).normal(0, 3, image.shape[:2])[..., None]
    return levels(cover * (0.05 * image + 25 + noise) + (1 - cover) * 220)


def test_a_video_and_a_folder_go_wherever_an_image_does(gate, tmp_path):
    assert gate.enroll("ada", write_video(tmp_path / "ada.mp4", film(0, 0))).samples == 1
    (folder := tmp_path / "frames").mkdir()
    for number, frame in enumerate(film(0, 1, 4)):
        cv2.imwrite(str(folder / f"{number}.jpg"), frame)
    assert gate.identify(folder).person == "ada"
    assert gate.verify("ada", photo(0, 3))
    stranger = write_video(tmp_path / "stranger.mp4", film(1, 0))
    assert gate.verify("ada", stranger).outcome is Outcome.NO_MATCH


def test_a_visit_is_read_no_further_than_its_answer(gate):
    gate.enroll("ada", photos(0))
    frames = iter([Frame(image, n / 10) for n, image in enumerate([empty_scene(), *film(0, 1, 5)])])
    assert gate.verify("ada", Recording(frames))
    assert len(list(frames)) == 4


def test_every_try_of_a_video_is_paid_for_in_the_chance(gate):
    gate.enroll("ada", photos(0))
    alone = gate.verify("ada", photo(0, 3)).chance
    filmed = gate.verify("ada", Recording([Frame(photo(0, 3))])).chance
    assert filmed / alone == pytest.approx(MOST_TRIES)


def test_a_stranger_gets_no_more_tries_however_long_they_stay(gate):
    tried = []
    attempt = Attempt(gate.pipeline, lambda *given: tried.append(1) or nobody(*given))
    endless = (Frame(image, n / 8) for n, image in enumerate(DrawnHand(1).film(0, 8)))
    assert attempt.play(endless).decision.outcome is Outcome.NO_MATCH
    assert len(tried) == MOST_TRIES


def test_live_needs_the_movement_as_well_as_the_palm(gate):
    gate.enroll("ada", photos(0))
    moving, held = film(0, 1, 40), [DrawnHand(0).posed(Pose(), moment=n) for n in range(8)]
    assert gate.verify("ada", Recording.of_images(moving), live=True)
    assert gate.identify(Recording.of_images(moving), live=True).person == "ada"
    for still in (Recording.of_images(held), held[0], gate.look(held[0]), held):
        decision = gate.verify("ada", still, live=True)
        assert (decision.outcome, decision.person) == (Outcome.NOT_LIVE, None)
    assert not gate.verify("ada", Recording.of_images(film(1, 1, 30)), live=True)


def test_a_picture_that_matched_is_tried_again_once_it_is_vouched_for(gate):
    class Late:
        vouched = ()

        def begin(self):
            return self

        def observe(self, frame, sighting, seconds):
            self.vouched = [0.0] if seconds else []
            return Finding.CLOSE_HAND

    gate.enroll("ada", photos(0))
    attempt = Attempt(gate.pipeline, verifier(gate.recogniser, "ada"), Late())
    assert attempt.play([Frame(photo(0, 3)), Frame(empty_scene(), 0.1)]).decision


def test_only_a_near_miss_is_called_one():
    near, far = (Decision(Outcome.NO_MATCH, chance=chance) for chance in (1e-4, 0.5))
    assert "nearly matched" in near.remarks[0] and not far.remarks
    assert not Decision(Outcome.MATCH, "ada", chance=1e-9).remarks


def test_a_palm_that_is_lost_in_noise_is_a_retry_for_anyone_and_is_not_enrolled(gate):
    gate.enroll("ada", photos(0))
    for seed in (0, 1):
        decision = gate.verify("ada", in_gloom(photo(seed, 3), 0))
        assert (decision.outcome, decision.hint, decision.score) == (
            Outcome.RETRY,
            Hint.TOO_DARK,
            None,
        )
    with pytest.raises(NoUsableHandError, match="Too dark"):
        gate.enroll("ben", in_gloom(photo(1), 0))


@pytest.mark.parametrize("noise", [0, 3, 8])
def test_a_featureless_palm_is_a_retry_whether_or_not_noise_passes_for_focus(gate, noise):
    gate.enroll("ada", photos(0))
    inside = cv2.erode((photo(0, 3)[..., 2] > 90).astype(np.uint8), np.ones((9, 9), np.uint8))
    smooth = np.where(inside[..., None], np.median(photo(0, 3)[inside > 0], axis=0), photo(0, 3))
    grain = np.random.default_rng(0).normal(0, noise, inside.shape)[..., None]
    decision = gate.verify("ada", levels(cv2.GaussianBlur(smooth, (0, 0), 1) + grain))
    assert (decision.outcome, decision.score) == (Outcome.RETRY, None)


def test_a_palm_that_is_half_burnt_out_is_still_tried(gate):
    crop = DrawnHand(0).crop()
    image = crop.image.copy()
    image[:, :130] = 255
    probe = gate.pipeline.describe(Sighting((replace(crop, image=image),)))
    assert probe.doubt is Hint.TOO_BRIGHT


def test_frames_that_are_each_too_poor_match_once_they_are_stacked(gate):
    gate.enroll("ada", photos(0))
    frames = [in_gloom(image, seed) for seed, image in enumerate(film(0, 1, 16))]
    assert not any(gate.verify("ada", frame) for frame in frames[::4])
    assert gate.verify("ada", Recording.of_images(frames))


@pytest.mark.parametrize("gap", [0, 6])
def test_a_visit_that_shows_two_hands_in_turn_is_not_enrolled(gate, gap):
    frames = [*film(0, 0, 4), *[empty_scene()] * gap, *film(1, 0, 4)]
    with pytest.raises(EnrolmentError, match="not all of one hand"):
        gate.enroll("ada", Recording.of_images(frames))
    assert gate.people.find("ada") is None
