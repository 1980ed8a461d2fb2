"""A picture of a decision: the hand, its region of interest, and what matched."""

import io
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from PIL.PngImagePlugin import PngInfo

from palmgate.contracts import Explains
from palmgate.errors import InputError
from palmgate.files import write_private
from palmgate.gate import Gate
from palmgate.pipeline import Probe
from palmgate.playback import Answer
from palmgate.values import CORE_SIZE_PX, Crop, Floats, Hint, Image, Trait, resized

PANEL_HEIGHT_PX = 420
CAPTION_HEIGHT_PX = 36
GAP_PX = 12
MOST_LINES = 40
_TITLE = b"A Palmgate decision"
_TITLE_WITHIN_BYTES = 100
_INK, _PAPER, _MARK, _JOINT = (40, 40, 40), (250, 250, 250), (90, 200, 30), (0, 170, 255)


def explain(gate: Gate, name: str, answer: Answer) -> Image:
    """The frame beside the probe's crop and the person's sample that is most like it."""
    seen, decision = answer.picture, answer.decision
    if answer.frame is None:
        raise InputError("there is no frame to draw")
    panels = [_frame_panel(answer.frame.image, seen)]
    if isinstance(seen, Hint):
        return _joined([_captioned(panels[0], seen.advice)])
    verdict = decision.outcome.replace("_", " ").capitalize()
    if decision.score is not None:
        verdict += f": score {decision.score:.1f}, chance {decision.chance:.0e}"
    return _joined([_captioned(panels[0], verdict), *_match_panel(gate, name, seen)])


def check_destination(path: Path) -> None:
    """Only an earlier explanation is replaced: `--explain *.png` must not cost a photo."""
    if path.suffix.lower() != ".png" or not path.parent.is_dir():
        raise InputError(f"{path}: name a .png file to write, in a folder that exists")
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if _TITLE not in file.read(_TITLE_WITHIN_BYTES):
                raise InputError(f"{path} is there already, and is no explanation; name a new file")


def save_explanation(picture: Image, path: Path) -> None:
    """The picture shows an enrolled sample unencrypted, so only its owner may read it."""
    png, notes = io.BytesIO(), PngInfo()
    notes.add_text("Title", _TITLE)
    PIL.Image.fromarray(picture[..., ::-1]).save(png, "PNG", pnginfo=notes, compress_level=1)
    write_private(path, png.getvalue())


def _frame_panel(frame: Image, seen: Probe | Hint) -> Image:
    scale = PANEL_HEIGHT_PX / frame.shape[0]
    width = int(np.clip(frame.shape[1] * scale, PANEL_HEIGHT_PX // 2, 3 * PANEL_HEIGHT_PX))
    panel = _coloured(resized(frame, width, PANEL_HEIGHT_PX))
    if isinstance(seen, Probe):
        scales = np.array([width / frame.shape[1], scale])
        outlines = [np.rint(corners * scales).astype(np.int32) for corners in seen.sighting.corners]
        cv2.polylines(panel, outlines, True, _MARK, 2, cv2.LINE_AA)
        if seen.sighting.landmarks is not None:
            for joint in seen.sighting.landmarks[:, :2] * scales:
                cv2.circle(panel, _pixel(joint), 3, _JOINT, cv2.FILLED, cv2.LINE_AA)
    return panel


def _match_panel(gate: Gate, name: str, probe: Probe) -> list[Image]:
    samples, pipeline = gate.recogniser.samples, gate.pipeline
    person = gate.people.named(name).id
    index = samples.index(person)
    references = samples.features(index)
    if (pair := pipeline.closest(probe, index.parts.tolist(), references)) is None:
        return []
    crop, features = probe.crops[pair[0]], probe.features[pair[0]]
    sample, reference = int(index.samples[pair[1]]), references[pair[1]]
    left, right = (_core(each, pipeline.trait) for each in (crop, samples.crop(sample, person)))
    panel = _joined([_captioned(left, "This image"), _captioned(right, "The closest sample")])
    if isinstance(pipeline.matcher, Explains):
        links = pipeline.matcher.correspondences(features, reference)
        size, across = np.array(left.shape[1::-1]), np.array([left.shape[1] + GAP_PX, 0])
        for link in links[:: max(1, -(-len(links) // MOST_LINES))]:
            ends = _pixel(link[:2] * size), _pixel(link[2:] * size + across)
            cv2.line(panel, *ends, _MARK, 1, cv2.LINE_AA)
            for end in ends:
                cv2.circle(panel, end, 3, _JOINT, cv2.FILLED, cv2.LINE_AA)
    return [panel]


def _core(crop: Crop, trait: Trait) -> Image:
    width, height = CORE_SIZE_PX[trait]
    return _coloured(crop.core(PANEL_HEIGHT_PX * width // height, PANEL_HEIGHT_PX))


def _coloured(image: Image) -> Image:
    return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)


def _captioned(panel: Image, caption: str) -> Image:
    panel = cv2.copyMakeBorder(panel, 0, CAPTION_HEIGHT_PX, 0, 0, cv2.BORDER_CONSTANT, value=_PAPER)
    origin = (8, panel.shape[0] - CAPTION_HEIGHT_PX // 3)
    cv2.putText(panel, caption, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.5, _INK, 1, cv2.LINE_AA)
    return panel


def _joined(panels: list[Image]) -> Image:
    gap = np.full((panels[0].shape[0], GAP_PX, 3), _PAPER, np.uint8)
    return np.hstack([each for panel in panels for each in (gap, panel)][1:])


def _pixel(point: Floats) -> tuple[int, int]:
    return round(float(point[0])), round(float(point[1]))
