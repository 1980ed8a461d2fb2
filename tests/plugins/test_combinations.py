"""Every built-in recogniser works on both traits by config alone, and comes calibrated."""

import pytest

from palmgate.calibration import SHIPPED
from palmgate.config import Config
from palmgate.gate import Gate
from palmgate.values import Trait
from support.shots import photo, photos

RECOGNISERS = [
    ("creases", "elastic"),
    ("lbp+surf", "ratio-fusion"),
    *(
        (name, matcher)
        for name in ("sift", "surf", "lbp")
        for matcher in ("svd-sgr", "ratio-fusion")
    ),
]


@pytest.mark.parametrize("trait", Trait)
@pytest.mark.parametrize(("extractors", "matcher"), RECOGNISERS)
def test_it_knows_a_drawn_hand_from_a_strangers(tmp_path, trait, extractors, matcher):
    tables = [{"plugin": name} for name in extractors.split("+")]
    config = Config({"roi": {"plugin": trait}, "extractor": tables, "matcher": {"plugin": matcher}})
    with Gate(tmp_path, config) as gate:
        gate.enroll("ada", photos(0, 3, trait=trait))
        own, other = gate.look(photo(0, 3, trait=trait)), gate.look(photo(1, trait=trait))
        assert gate.verify("ada", own).accepted and gate.identify(own).person == "ada"
        assert not gate.verify("ada", other).accepted and gate.identify(other).person is None


def test_no_outdated_calibration_ships():
    assert len(list(SHIPPED.iterdir())) == len(RECOGNISERS) * len(Trait)
