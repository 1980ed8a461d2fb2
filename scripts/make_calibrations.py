"""Make the calibrations that ship in the package: `make calibrations DATA=folder`.

The folder holds the research data sets that docs/accuracy.md lists. Further arguments keep only
the set-ups whose names contain one of them.
"""

import sys
from pathlib import Path

from palmgate.calibration import SHIPPED, save_calibration
from palmgate.config import Config
from palmgate.evaluation.calibrate import Survey, calibrate
from palmgate.evaluation.conditions import Condition
from palmgate.evaluation.dataset import load_dataset
from palmgate.pipeline import Pipeline

SETS = {
    "palm": (
        *("tongji-roi", "iitd-roi", "polyu-loose-roi", "casia-hand", "polyu-scan", "11k-palm"),
        *("polyu-nir-scan", "casia-vein-hand"),
    ),
    "knuckle": ("polyu-knuckle-roi", "11k-back"),
}
KEYPOINT_SETS = {
    "palm": ("iitd-roi", "casia-hand", "polyu-scan"),
    "knuckle": ("polyu-knuckle-roi",),
}
KEYPOINT_RECOGNISERS = [
    *(
        ([name], matcher)
        for name in ("sift", "surf", "lbp")
        for matcher in ("svd-sgr", "ratio-fusion")
    ),
    (["lbp", "surf"], "ratio-fusion"),
]


Pairs = dict[Condition, int]


def surveys(data: Path, names: tuple[str, ...], single: Pairs, stacked: Pairs) -> list[Survey]:
    """For the stacked curves, each hand's photos are taken as two visits."""
    datasets = [load_dataset(data / name, cropped=name.endswith("-roi")) for name in names]
    plans = [(each, single) for each in datasets] + [(d.in_bursts(), stacked) for d in datasets]
    return [Survey(each, *limit) for each, limits in plans for limit in limits.items()]


def main(data: Path, wanted: list[str]) -> None:
    default_pairs = (
        dict.fromkeys(Condition, 40_000) | {Condition.CLEAN: 200_000},
        {Condition.CLEAN: 40_000, Condition.WEBCAM: 40_000},
    )
    # A pair of keypoint sets costs many times more, so fewer are counted.
    keypoint_pairs = (
        {Condition.CLEAN: 5000, Condition.BLURRED: 2000, Condition.COMPRESSED: 2000},
        {Condition.WEBCAM: 2000},
    )
    for trait in SETS:
        plans = [(["creases"], "elastic", SETS[trait], default_pairs)]
        plans += [(*each, KEYPOINT_SETS[trait], keypoint_pairs) for each in KEYPOINT_RECOGNISERS]
        for extractors, matcher, names, pairs in plans:
            tables = [{"plugin": name} for name in extractors]
            config = Config(
                {"roi": {"plugin": trait}, "extractor": tables, "matcher": {"plugin": matcher}}
            )
            pipeline = Pipeline(config)
            if not wanted or any(part in pipeline.name for part in wanted):
                calibration = calibrate(config, surveys(data, names, *pairs))
                for outdated in SHIPPED.glob(f"{pipeline.name.replace(' ', '.')}.*"):
                    outdated.unlink()
                path = save_calibration(calibration, pipeline, SHIPPED)
                path.chmod(0o644)
                print(path.name, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
