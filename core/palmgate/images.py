"""From a photo as people have it, or an array, to a frame."""

import warnings
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps

from palmgate.errors import InputError
from palmgate.values import Image, resized

Source: TypeAlias = str | PathLike[str] | Image

MAX_PIXELS = 120_000_000
"""Larger images are refused from their header, before they are decoded."""
LONGEST_SIDE_PX = 2560
"""Larger frames are shrunk: more pixels add time and no detail that is used."""
FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}
_GREY_MODES = {"1", "L", "LA"}
_COLOUR_MODES = {"RGB", "RGBA"}
_DEEP_MODES = {"F", "I", "I;16", "I;16B", "I;16L"}


def read_frame(source: Source) -> Image:
    """An upright 8-bit grey or BGR frame from a file or an array."""
    if not isinstance(source, str | PathLike | np.ndarray):
        raise InputError(f"an image must be a path or an array, not {type(source).__name__}")
    pixels = source if isinstance(source, np.ndarray) else _decode(Path(source))
    _check_array(pixels)
    if pixels.ndim == 3:
        pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]
    if pixels.dtype == np.uint16:
        # Sensors leave 10 or 12 bits in a 16-bit file, so the depth is taken from the pixels.
        spare_bits = max(0, int(pixels.max()).bit_length() - 8)
        pixels = (pixels >> spare_bits).astype(np.uint8)
    pixels = np.ascontiguousarray(pixels)
    rows, columns = pixels.shape[:2]
    if (scale := LONGEST_SIDE_PX / max(rows, columns)) < 1:
        pixels = resized(pixels, max(1, round(columns * scale)), max(1, round(rows * scale)))
    return pixels


def images_in(folder: Path) -> list[Path]:
    """The image files in a folder, by name, without hidden or stray files."""
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and path.is_file()
    )


def _check_array(pixels: Image) -> None:
    shaped = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (1, 3, 4))
    if not shaped or pixels.size == 0 or pixels.dtype not in (np.uint8, np.uint16):
        found = f"{pixels.dtype} of shape {pixels.shape}"
        raise InputError(f"an image must be a grey or BGR array of uint8 or uint16, not {found}")
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise _too_large("the array")


def _too_large(what: object) -> InputError:
    return InputError(f"{what}: over the limit of {MAX_PIXELS // 10**6} megapixels; scale it down")


def _decode(path: Path) -> Image:
    try:
        with warnings.catch_warnings(action="ignore"), PIL.Image.open(path, "r", FORMATS) as photo:
            if photo.width * photo.height > MAX_PIXELS:
                raise _too_large(path)
            # A JPEG can be decoded at a half, a quarter or an eighth of its size for less work.
            scale = min(1, 0.75 * LONGEST_SIDE_PX / max(photo.size))
            photo.draft(None, (int(photo.width * scale) or 1, int(photo.height * scale) or 1))
            deep_colour = photo.mode in _COLOUR_MODES and ";16" in str(photo.tile[:1])
            photo.load()
            if deep_colour:
                # Pillow keeps only the upper byte, which is nearly empty in a sensor's 12 bits.
                flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH
                if (deep := cv2.imdecode(np.fromfile(path, np.uint8), flags)) is not None:
                    return deep
            PIL.ImageOps.exif_transpose(photo, in_place=True)
            if photo.mode in _DEEP_MODES:
                levels = np.asarray(photo)
                if photo.mode == "F" or levels.min() < 0 or levels.max() >= 2**16:
                    raise InputError(f"{path}: 32-bit or signed pixels; save it with 8 or 16 bits")
                return levels.astype(np.uint16)
            if photo.mode in _GREY_MODES:
                return np.asarray(photo.convert("L"))
            bgr = (photo if photo.mode == "RGB" else photo.convert("RGB")).tobytes("raw", "BGR")
            return np.frombuffer(bgr, np.uint8).reshape(photo.height, photo.width, 3)
    except PIL.Image.DecompressionBombError as error:
        raise _too_large(path) from error
    except PIL.UnidentifiedImageError as error:
        raise InputError(f"{path}: not a JPEG, PNG, BMP, TIFF or WebP image") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        problem = getattr(error, "strerror", None) or f"damaged or cut short ({error})"
        raise InputError(f"{path}: {problem}") from error
