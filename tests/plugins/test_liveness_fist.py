"""The fist gesture on real clips, and a seeded sample of the attacks on it."""

from itertools import groupby, islice

import cv2
import pytest

from palmgate.contracts import Finding
from palmgate.drawn import DrawnHand, Pose
from palmgate.values import grey
from palmgate_plugins.liveness import fist
from palmgate_plugins.liveness.imitation import by_search, roughly
from palmgate_plugins.liveness.placing import Search
from palmgate_plugins.liveness.region import Region
from palmgate_plugins.liveness.snapshot import Snapshot
from support.attacks import Visit
from support.clips import clip
from support.finders import moved, seen
from support.slideshows import STYLES, slideshow, stills, swap
from support.watching import watch

SLOW, QUICK = "g/1.mp4", "a/2.mp4"
OPENING, CLOSING = slice(60, 120), slice(0, 60)
"""Two movements of the slow clip."""


def snapshot(frame):
    sighting = seen("palm", frame)
    return Snapshot(frame, sighting.landmarks, sighting.crops, 0)


def test_a_photo_fakes_itself_when_moved_but_not_another_pose():
    wide, narrow = (DrawnHand(5).posed(Pose(spread)) for spread in (1, 0))
    hand = Region.hand(snapshot(moved(wide, degrees=15, zoom=0.8)[0]))
    assert roughly(hand, [snapshot(wide)]).error < 0.15
    assert roughly(hand, [snapshot(narrow)]).error > 0.5


def test_two_photos_fake_a_fade_between_them():
    photos = [DrawnHand(5).posed(Pose(1)), DrawnHand(5).posed(Pose(0, x_mm=6))]
    hand = Region.hand(snapshot(cv2.addWeighted(photos[0], 0.6, photos[1], 0.4, 0)))
    assert by_search(hand, [Search(Region.hand(snapshot(each))) for each in photos]).error < 0.2


@pytest.mark.parametrize("fps", [30, 8])
@pytest.mark.parametrize("part", [OPENING, CLOSING], ids=["opening", "closing"])
def test_one_movement_vouches_for_the_open_frames(part, fps):
    watched = watch(clip(SLOW).timed(clip(SLOW).at_door[part], fps))
    assert watched.vouched <= watched.opened
    assert len(watched.vouched) > 0.7 * len(watched.opened)


def test_a_quick_movement_passes_in_grey():
    assert watch(clip(QUICK).timed(map(grey, clip(QUICK).at_door))).vouched


def test_someone_who_moved_too_fast_is_asked_to_go_again():
    closed, opened = clip(QUICK).at_door[5], clip(QUICK).at_door[22]
    told = watch(Visit([closed] * 3 + [opened] * 3 + [closed] * 3, fps=10)).findings
    asked = [finding for finding, _ in groupby(told)]
    assert asked == [Finding.OPEN_HAND, Finding.CLOSE_HAND, Finding.OPEN_HAND]


def test_a_hand_held_still_does_not_pass():
    assert not watch(clip("k/1").timed(clip("k/1").filmed())).vouched


@pytest.mark.spoof
@pytest.mark.parametrize("style", sorted(set(STYLES) - {"slid"}))
def test_three_stills_do_not_pass(style):
    visit = slideshow(stills(clip(SLOW), 1), style, 1)
    assert not watch(islice(visit, 3 * visit.fps)).vouched


@pytest.mark.spoof
def test_the_count_of_poses_is_what_stops_three_stills(monkeypatch):
    closed, half, opened = (clip(QUICK).at_door[number] for number in (5, 32, 22))
    visit = Visit([*[closed] * 4, half, *[opened] * 6], fps=10)
    assert not watch(visit).vouched
    monkeypatch.setattr(fist, "shows_enough_poses", lambda *frames: True)
    assert watch(visit).vouched


@pytest.mark.spoof
@pytest.mark.parametrize("seed", range(4))
def test_a_photo_swapped_with_a_live_hand_is_not_vouched_for(seed):
    trick = swap(clip(QUICK), clip(SLOW), seed)
    assert trick.most_shown(watch(trick.visit).vouched) < 0.5


@pytest.mark.spoof
def test_the_moved_skin_is_what_stops_a_photo_in_place_of_the_open_hand(monkeypatch):
    own = clip(SLOW)
    frames = own.at_door[68:83] + [clip(QUICK).at_door[22]] * 20
    assert not watch(own.timed(frames)).vouched
    monkeypatch.setattr(fist, "has_moved", lambda *frames: True)
    assert watch(own.timed(frames)).vouched
