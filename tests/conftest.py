import pytest
from hypothesis import HealthCheck, settings

import palmgate
from palmgate.evaluation.drawn_set import write_drawn_set
from palmgate_plugins.roi import models

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def gate(tmp_path):
    with palmgate.open(tmp_path / "data") as opened:
        yield opened


@pytest.fixture(scope="session")
def drawn_set(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets") / "drawn"
    write_drawn_set(folder, hands=10)
    return folder


@pytest.fixture(scope="session", autouse=True)
def hand_models():
    """`palmgate run` and `doctor` download nothing, so the models must be there first."""
    models.load(None, download=True)
