"""Drawn photos, made once, and the command line as a user runs it."""

import os
import subprocess
import sys
from functools import cache

from palmgate.drawn import DrawnHand
from palmgate.values import Trait


@cache
def photo(seed, shot=0, left=False, trait=Trait.PALM):
    pixels = DrawnHand(seed, left).photo(shot, trait)
    pixels.flags.writeable = False
    return pixels


def photos(seed, count=2, **options):
    return [photo(seed, shot, **options) for shot in range(count)]


def run_palmgate(*arguments, cwd=None, **environment):
    command = [sys.executable, "-m", "palmgate_device", *map(str, arguments)]
    environment = os.environ | {key: str(value) for key, value in environment.items()}
    return subprocess.run(
        command, capture_output=True, text=True, cwd=cwd, env=environment, stdin=subprocess.DEVNULL
    )
