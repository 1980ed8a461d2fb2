import subprocess
import sys

import pytest

from palmgate.config import Config, load_config
from palmgate.errors import ConfigError
from palmgate.pipeline import Pipeline
from palmgate.plugin import Kind
from support import EXAMPLES


def loaded(tmp_path, text, encoding="utf-8"):
    (tmp_path / "site.toml").write_bytes(text.encode(encoding))
    return load_config(tmp_path / "site.toml")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("false_acept_rate = 1e-4", ["false_acept_rate", "false_accept_rate", "matcher"]),
        ("[matchers]", ["matchers", "matcher"]),
        ('[matcher]\nplugin = "sgr"', ["matcher.plugin", "'sgr'", "elastic", "svd-sgr"]),
        ('[matcher]\nplugin = "svd-sgr"\nsrg = false', ["matcher.srg", "plugin", "sgr"]),
        ('[matcher]\nplugin = "svd-sgr"\nsigma = nan', ["matcher.sigma"]),
        ('[extractor]\nplugin = "sift"\nenhance = "lots"', ["extractor.enhance", "'none'"]),
        ('extractor = "sift"', ["extractor", "[extractor]"]),
        ("extractor = []", ["extractor"]),
        ('[[matcher]]\nplugin = "elastic"', ["matcher", "one table"]),
        ('[extractor]\nplugin = "sift"', ["matcher.plugin", "elastic", "ratio-fusion, svd-sgr"]),
        (
            'extractor = [{plugin = "sift"}, {plugin = "lbp"}]\nmatcher.plugin = "svd-sgr"',
            ["matcher.plugin", "use ratio-fusion"],
        ),
        *((f"false_accept_rate = {rate}", ["false_accept_rate"]) for rate in ("nan", 0, 1, "true")),
        *(
            (f"[{table}]\nfalse_accept_rate = 1e-9", ["false_accept_rate", "above the first"])
            for table in ("matcher", "console")
        ),
        ('[roi]\nmodels = "~no-such-user/models"', ["roi.models", "full path"]),
        ("[matcher", ["not valid TOML"]),
        ("a = " + "[" * 5000, ["not valid TOML"]),
        ("#" * 1_000_001, ["at most"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_names_the_file_the_key_and_the_choices(tmp_path, text, told):
    with pytest.raises(ConfigError) as raised:
        Pipeline(loaded(tmp_path, text))
    for part in ["site.toml", *told]:
        assert part in str(raised.value)


def test_a_file_from_notepad_reads_the_same(tmp_path):
    config = loaded(tmp_path, "# é\r\nfalse_accept_rate = 1e-6\r\n", "utf-8-sig")
    assert config.false_accept_rate == 1e-6
    with pytest.raises(ConfigError, match="save it as UTF-8"):
        loaded(tmp_path, "false_accept_rate = 1e-6", "utf-16")


def test_paths_start_from_the_config_file(tmp_path):
    config = loaded(tmp_path, '[capture]\nplugin = "files"\npath = "shots"')
    assert config.choice(Kind.CAPTURE).options.path == tmp_path / "shots"


def test_the_commented_example_is_the_defaults():
    example, defaults = load_config(EXAMPLES / "palm.toml"), Config()
    assert example.false_accept_rate == defaults.false_accept_rate == 1e-5
    for kind in Kind:
        assert example.choice(kind).stamp == defaults.choice(kind).stamp


def test_only_the_named_plugins_are_imported():
    code = (
        "import sys, palmgate.config as c, palmgate.pipeline as p;"
        "p.Pipeline(c.Config()); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "palmgate_plugins.extractors.creases" in modules
    assert "palmgate_plugins.extractors.surf" not in modules
