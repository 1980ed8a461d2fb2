"""A data set of drawn hands, for trying `eval` and `calibrate` without photographs."""

from pathlib import Path

import cv2

from palmgate.drawn import DrawnHand
from palmgate.errors import InputError
from palmgate.values import Trait


def write_drawn_set(
    folder: Path, trait: Trait = Trait.PALM, hands: int = 16, shots: int = 4
) -> None:
    """Write one sub-folder of frames for each hand."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: not empty; name a new folder")
    for seed in range(hands):
        (own := folder / f"drawn-{seed:02}").mkdir(parents=True)
        for shot in range(shots):
            jpeg = cv2.imencode(".jpg", DrawnHand(seed).photo(shot, trait))[1]
            (own / f"{shot}.jpg").write_bytes(jpeg.tobytes())
