"""Elastic matching: blocks of one crease field find their places in the other."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from palmgate.plugin import Kind, Options, Plugin, hookimpl
from palmgate.values import Features, Floats, Trait
from palmgate_plugins.extractors.creases import CREASES

BLOCK_CELLS = 8
REACH_CELLS = 11
SHORTLIST_ROWS = 32


def _windows(features: Features, pad: int, step: int) -> Floats:
    field = np.pad(features[0]["field"].astype(np.float32), ((pad, pad), (pad, pad), (0, 0)))
    windows = sliding_window_view(field, (BLOCK_CELLS, BLOCK_CELLS), (0, 1))[::step, ::step]
    flat = windows.transpose(0, 1, 3, 4, 2).reshape(*windows.shape[:2], -1)
    unit: Floats = flat / (np.linalg.norm(flat, axis=2, keepdims=True) + 200)
    return unit


def _agreement(blocks: Floats, windows: Floats) -> Floats:
    side = 2 * REACH_CELLS + 1
    maps = []
    for row, column in np.ndindex(blocks.shape[:2]):
        near = windows[row * BLOCK_CELLS :, column * BLOCK_CELLS :][:side, :side]
        cosine = near @ blocks[row, column]
        evidence = np.maximum(cosine, 0) ** 2 / (np.mean(cosine**2) + 1e-4)
        maps.append(cv2.dilate(evidence, np.ones((3, 3), np.uint8)))
    agreement: Floats = np.mean(maps, axis=0)
    return agreement


class Elastic:
    """Scores crease fields by self-normalised block matching."""

    accepts = CREASES
    largest_gallery = 100_000

    def __init__(self, options: Options, trait: Trait) -> None:
        self._trait = trait

    def score(self, probes: Sequence[Features], references: Sequence[Features]) -> Floats:
        """A (probes, references) matrix of scores."""
        scores = np.zeros((len(probes), len(references)))
        blocks = [_windows(probe, 0, BLOCK_CELLS) for probe in probes]
        for column, reference in enumerate(references):
            windows = _windows(reference, REACH_CELLS, 1)
            scores[:, column] = [_agreement(each, windows).max() for each in blocks]
        return scores

    def sketch(self, reference: Features) -> NDArray[Any]:
        """The signs of the field at half its resolution."""
        field = reference[0]["field"].astype(np.float32)
        return np.packbits(cv2.GaussianBlur(field, (0, 0), 1)[::2, ::2] > 0)

    def shortlist(self, probe: Features, sketches: NDArray[Any]) -> NDArray[Any]:
        """The rows whose signs agree best with the probe's, at any small shift."""
        shifts = [(y, x) for y in range(-4, 5, 2) for x in range(-4, 5, 2)]
        moved = [({"field": np.roll(probe[0]["field"], shift, (0, 1))},) for shift in shifts]
        signs = np.unpackbits([self.sketch(each) for each in moved], axis=1) * np.float32(2) - 1
        best = ((np.unpackbits(sketches, axis=1) - np.float32(0.5)) @ signs.T).max(axis=1)
        return np.argsort(-best, kind="stable")[:SHORTLIST_ROWS]

    def correspondences(self, probe: Features, reference: Features) -> Floats:
        """Each block's centre, and where the best common shift puts it."""
        blocks = _windows(probe, 0, BLOCK_CELLS)
        agreement = _agreement(blocks, _windows(reference, REACH_CELLS, 1))
        shift = np.array(np.unravel_index(agreement.argmax(), agreement.shape)) - REACH_CELLS
        centres = (np.array(list(np.ndindex(blocks.shape[:2]))) + 0.5) * BLOCK_CELLS
        size = probe[0]["field"].shape[:2]
        return np.hstack([(centres / size)[:, ::-1], ((centres + shift) / size)[:, ::-1]])


@hookimpl
def palmgate_plugin() -> Plugin:
    """Register the matcher."""
    return Plugin(Kind.MATCHER, "elastic", "Elastic block matching of crease fields", Elastic)
