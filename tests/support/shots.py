"""Drawn photos, made once, and the command line as a user runs it."""

import os
import subprocess
import sys
from functools import cache

import cv2

from palmgate.drawn import DrawnHand
from palmgate.values import Trait


@cache
def photo(seed, shot=0, left=False, trait=Trait.PALM):
    pixels = DrawnHand(seed, left).photo(shot, trait)
    pixels.flags.writeable = False
    return pixels


def photos(seed, count=2, **options):
    return [photo(seed, shot, **options) for shot in range(count)]


def write_video(path, frames, fps=10):
    codec = cv2.VideoWriter_fourcc(*"mp4v")
    video = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, codec, fps, frames[0].shape[1::-1])
    for frame in frames:
        video.write(frame)
    video.release()
    return path


def run_palmgate(*arguments, cwd=None, **environment):
    command = [sys.executable, "-m", "palmgate_device", *map(str, arguments)]
    environment = os.environ | {key: str(value) for key, value in environment.items()}
    return subprocess.run(
        command, capture_output=True, text=True, cwd=cwd, env=environment, stdin=subprocess.DEVNULL
    )
