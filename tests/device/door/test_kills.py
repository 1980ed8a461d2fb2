import json
import os
import subprocess
import sys

from support import ROOT

KILLS = 200


def test_kills_in_enrolment_and_entry_lose_nothing_acknowledged_and_corrupt_nothing(tmp_path):
    command = [sys.executable, "-m", "support.kills", tmp_path / "data", str(KILLS)]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests"), "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    tally = json.loads(done.stdout)
    print(tally)
    assert sum(tally.values()) == KILLS
    assert len(tally) == 4 and min(tally.values()) >= 10, "the kills missed a phase"
