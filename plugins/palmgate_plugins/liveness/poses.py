"""Tells a hand that moves from a few photos shown in turn.

However three photos are held, flipped or faded, they make only three poses: of any four frames,
one can be faked with the others. A hand that moves gives four of which none can.
"""

from collections.abc import Sequence

import numpy as np

from palmgate.values import Floats
from palmgate_plugins.liveness.imitation import by_search, closely, roughly
from palmgate_plugins.liveness.placing import Search
from palmgate_plugins.liveness.region import Region
from palmgate_plugins.liveness.snapshot import Snapshot

POSES = 4
LEAST_NOVELTY = 0.34
"""The least error of the best fake of each pose. Noise, blur and seams leave some in photos too."""
MOST_CANDIDATES = 10


def shows_enough_poses(frames: Sequence[Snapshot], ends: Sequence[Snapshot]) -> bool:
    """Whether the frames show POSES poses, the two ends of the movement among them."""
    return novelty(frames, ends) >= LEAST_NOVELTY


def novelty(frames: Sequence[Snapshot], ends: Sequence[Snapshot]) -> float:
    """The error of the best fake of any one pose. Under LEAST_NOVELTY it stops looking."""
    chosen = [Region.hand(each) for each in ends]
    others = [Region.hand(each) for each in _most_unlike(frames, ends)]
    while len(chosen) < POSES:
        photos = [each.snapshot for each in chosen]
        errors = {each: roughly(each, photos).error for each in others}
        others = [each for each in others if errors[each] >= LEAST_NOVELTY]
        others.sort(key=errors.__getitem__)
        if len(chosen) + len(others) < POSES:
            return 0.0
        chosen.append(others.pop())
    searches = {each: Search(each) for each in chosen}
    least = 1.0
    for pose in reversed(chosen):
        rest = [searches[each] for each in chosen if each is not pose]
        photos = [each.source for each in rest]
        least = min(least, closely(pose, photos, roughly(pose, photos)).error)
        if least >= LEAST_NOVELTY:
            least = min(least, by_search(pose, rest).error)
        if least < LEAST_NOVELTY:
            break
    return least


def _most_unlike(frames: Sequence[Snapshot], ends: Sequence[Snapshot]) -> list[Snapshot]:
    """The frames that are worth the work: each in turn has the joints furthest from the rest's."""
    joints = np.array([each.joints for each in frames])

    def distances(frame: Snapshot) -> Floats:
        return np.asarray(np.linalg.norm(joints - frame.joints, axis=1))

    nearest = np.min([distances(each) for each in ends], axis=0)
    picks: list[Snapshot] = []
    while len(picks) < MOST_CANDIDATES and nearest.any():
        picks.append(frames[int(nearest.argmax())])
        nearest = np.minimum(nearest, distances(picks[-1]))
    return picks
