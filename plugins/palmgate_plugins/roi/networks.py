"""One pass of each hand model: the palm detector, and the model of the 21 landmarks."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from palmgate.values import Floats, Image
from palmgate_plugins.roi.box import Box, as_points
from palmgate_plugins.roi.hand import Hand, thumb_on_left
from palmgate_plugins.roi.scene import Scene
from palmgate_plugins.roi.tones import tones

DETECTOR_PX = 192
LANDMARKS_PX = 224
ANCHOR_GRIDS = ((24, 2), (12, 6))
"""The detector's grids: cells along a side, and anchors in a cell."""

HAND_SHIFT, HAND_SIZE = 0.33, 2.8
"""From a palm's box to the view of its hand, in sides of the box: the way up, and the size."""

PALM_PATCH = np.s_[120:160, 92:132]
"""The part of the landmark model's picture that lies on the palm."""

SHARPENING, SHARPENING_SIGMA_PX = 1.5, 4


@contextmanager
def _hushed() -> Iterator[None]:
    """LiteRT greets each model from C++ on standard error, and has no switch for that."""
    with Path(os.devnull).open("wb") as nowhere:
        kept = os.dup(2)
        try:
            os.dup2(nowhere.fileno(), 2)
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)


class Network:
    """A model that looks at a square picture, on one thread."""

    def __init__(self, content: bytes) -> None:
        from ai_edge_litert.interpreter import Interpreter

        with _hushed():
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        outputs = sorted(self._interpreter.get_output_details(), key=lambda output: output["name"])
        self._outputs = [output["index"] for output in outputs]
        self._busy = threading.Lock()

    def run(self, view: Image, warm: bool = False, subject: int | None = None) -> list[Floats]:
        """The outputs, in the order of their names."""
        rgb = cv2.cvtColor(view, cv2.COLOR_GRAY2RGB if view.ndim == 2 else cv2.COLOR_BGR2RGB)
        table = tones(rgb, warm, subject)
        with self._busy:
            cv2.LUT(rgb, table, dst=self._input()[0])
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


class Detector:
    """Finds palms, and says where the landmark model should look."""

    def __init__(self, content: bytes) -> None:
        self._network = Network(content)
        grids = []
        for cells, anchors in ANCHOR_GRIDS:
            steps = (np.arange(cells) + 0.5) / cells - 0.5
            grids.append(np.repeat(steps + 1j * steps[:, None], anchors))
        self._anchors = np.concatenate(grids)

    def detect(
        self, scene: Scene, view: Box, least: float, skin: int | None = None
    ) -> list[tuple[float, Box]]:
        """The belief in each palm in the view and a box around its hand, likeliest first.

        `skin` is the level at which a hand is expected, if it is in shadow.
        """
        shapes, logits = self._network.run(scene.sample(view, DETECTOR_PX), warm=True, subject=skin)
        beliefs = 1 / (1 + np.exp(-np.clip(logits[:, 0], -30, 30)))
        kept = np.flatnonzero(beliefs >= least)
        beliefs = beliefs[kept]
        shapes = as_points(shapes[kept].reshape(-1, 9, 2)) / DETECTOR_PX
        centres = shapes[:, 0] + self._anchors[kept]
        sizes = np.maximum(shapes[:, 1].real, shapes[:, 1].imag)
        ups = shapes[:, 4] - shapes[:, 2]  # From the wrist to the middle finger's base.
        found = []
        while beliefs.any():
            best = beliefs.argmax()
            weights = beliefs * (abs(centres - centres[best]) <= abs(sizes[best]) / 2)
            centre, size, up = (weights @ each / weights.sum() for each in (centres, sizes, ups))
            if size > 0 and up:
                up *= size / abs(up)
                around = view.part(centre + HAND_SHIFT * up, 1j * HAND_SIZE * up)
                found.append((float(beliefs[best]), around))
            beliefs = np.where(weights > 0, 0, beliefs)
        return found


class Landmarker:
    """Places the joints of the hand that stands upright in a box."""

    def __init__(self, content: bytes) -> None:
        self._network = Network(content)

    def read(self, scene: Scene, view: Box) -> Hand:
        """The hand in the view."""
        hand = self._read(self._picture(scene, view))
        return replace(hand, points=view.place(hand.points))

    def facings(self, scene: Scene, view: Box) -> list[float]:
        """Two more opinions on which side shows, with nails and creases made plainer."""
        picture = self._picture(scene, view)
        soft = cv2.GaussianBlur(picture, (0, 0), SHARPENING_SIGMA_PX)
        sharp = cv2.addWeighted(picture, 1 + SHARPENING, soft, -SHARPENING, 0)
        return [self._read(each).facing for each in (sharp, cv2.flip(sharp, 1))]

    def _picture(self, scene: Scene, view: Box) -> Image:
        # Repeating the frame's edge continues the fingers that it cuts off.
        return scene.sample(view, LANDMARKS_PX, cv2.BORDER_REPLICATE)

    def _read(self, picture: Image) -> Hand:
        skin = int(np.max(cv2.mean(picture[PALM_PATCH])))
        joints, presence, right, _ = self._network.run(picture, subject=skin)
        points = as_points(joints.reshape(21, 3)) / LANDMARKS_PX - 0.5 - 0.5j
        # A right palm and the back of a left hand have the thumb on the right.
        facing = (2 * right[0] - 1) * (-1 if thumb_on_left(points) else 1)
        return Hand(points, float(presence[0]), float(facing))
