"""Strangers under overlays, counted through `eval`'s own code. -s shows the figures."""

from collections import Counter
from dataclasses import dataclass, replace

import pytest

from palmgate.config import load_config
from palmgate.evaluation.dataset import Entry, load_dataset
from palmgate.evaluation.scoring import evaluate
from palmgate.images import read_frame
from palmgate.recording import Recording
from support import EXAMPLES, real_set
from support.overlays import KINDS, Overlay, overlaid_visit

FIRST_SEED = 20_000
"""The vetting's constants were chosen on seeds below 10,000."""
OPACITIES = (0.1, 0.2, 0.3, 0.4, 0.5)


@dataclass(frozen=True)
class Overlaid(Entry):
    overlay: Overlay
    drift: int | None

    def recording(self):
        photo = read_frame(self.path)
        if self.drift is None:
            return Recording.of(self.overlay(photo))
        return overlaid_visit(photo, self.overlay, self.drift)


def under(dataset, overlay, first, hands, moving):
    """One photo of each hand to enrol, and one to try."""
    chosen = (dataset.hands * 2)[first % len(dataset.hands) :][:hands]
    sides = [
        [each for hand in chosen for each in [e for e in entries if e.hand == hand][:1]]
        for entries in (dataset.enrolments, dataset.probes)
    ]
    drifts = iter(range(first, first + 2 * hands))
    enrolments, probes = (
        tuple(
            Overlaid(**vars(each), overlay=overlay, drift=next(drifts) if moving else None)
            for each in side
        )
        for side in sides
    )
    return replace(dataset, enrolments=enrolments, probes=probes)


@pytest.mark.parametrize(
    ("name", "hands", "moving", "config"),
    [
        ("casia-hand", 24, False, "palm.toml"),
        ("casia-hand", 10, True, "palm.toml"),
        ("casia-vein-hand", 10, False, "palm.toml"),
        ("polyu-scan", 10, False, "palm.toml"),
        ("tongji-roi", 14, False, "palm.toml"),
        ("iitd-roi", 14, False, "palm.toml"),
        ("polyu-knuckle-roi", 8, False, "knuckle.toml"),
        ("casia-hand", 8, False, "palm-sift-sgr.toml"),
        ("tongji-roi", 6, False, "palm-sift-sgr.toml"),
        ("polyu-knuckle-roi", 6, False, "knuckle-lbp-surf.toml"),
    ],
)
def test_no_stranger_matches_through_an_overlay(name, hands, moving, config):
    dataset = load_dataset(real_set(name), name.endswith("-roi"))
    pairs, let_in, owners = 0, Counter(), Counter()
    plans = [(kind, opacity) for kind in KINDS for opacity in OPACITIES]
    for number, (kind, opacity) in enumerate(plans):
        overlay = Overlay(kind, opacity, FIRST_SEED + 100 * hands + number)
        run = evaluate(
            load_config(EXAMPLES / config), under(dataset, overlay, 7 * number, hands, moving)
        )
        strangers = ~run.genuine & (run.scores >= 0)  # A refused picture has no score.
        pairs += strangers.sum()
        let_in += {overlay: (run.accepted & strangers).sum()}
        owners[opacity] += run.accepted[run.genuine].mean() / len(KINDS)
    shares = ", ".join(f"{share:.0%} at {opacity:.0%}" for opacity, share in owners.items())
    print(f"\n{name}, {config}, {moving=}: {let_in.total()} of {pairs:,}; owners {shares}")
    assert not let_in
