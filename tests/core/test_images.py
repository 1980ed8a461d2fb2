import struct
import zlib

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from palmgate.errors import InputError
from palmgate.images import read_frame
from support.shots import photo, photos


def picture(pixels):
    return PIL.Image.fromarray(pixels[..., ::-1])


def turned(pixels, path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    picture(pixels).transpose(PIL.Image.Transpose.ROTATE_90).save(path, exif=exif, quality=95)


def by_opencv(change):
    return lambda pixels, path: path.write_bytes(cv2.imencode(path.suffix, change(pixels))[1])


SAVED = {
    **{f"plain.{suffix}": by_opencv(np.copy) for suffix in ("JPG", "png", "bmp", "TIFF", "webp")},
    "grey ü 手 %d.png": by_opencv(lambda pixels: cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)),
    "alpha.png": by_opencv(lambda pixels: cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA)),
    "deep.png": by_opencv(lambda pixels: pixels.astype(np.uint16) * 257),
    "deep.tif": by_opencv(lambda pixels: pixels.astype(np.uint16) * 257),
    "deep-grey.png": by_opencv(lambda pixels: pixels[..., 1].astype(np.uint16) * 257),
    "twelve-bits.tif": by_opencv(lambda pixels: pixels[..., 1].astype(np.uint16) * 16),
    **{
        f"twelve-bit-colour.{suffix}": by_opencv(lambda pixels: pixels.astype(np.uint16) * 16)
        for suffix in ("png", "tif")
    },
    "50-megapixels.jpg": by_opencv(lambda pixels: cv2.resize(pixels, (8192, 6144))),
    "palette.png": lambda pixels, path: picture(pixels).quantize(256).save(path),
    "cmyk.jpg": lambda pixels, path: picture(pixels).convert("CMYK").save(path, quality=95),
    **{f"turned.{suffix}": turned for suffix in ("jpg", "png", "webp")},
}


@pytest.mark.parametrize("name", SAVED)
def test_a_photo_as_people_have_it_gives_the_same_decision(gate, tmp_path, name):
    gate.enroll("ada", photos(0))
    gate.enroll("ben", photos(1))
    SAVED[name](photo(0, 5), tmp_path / name)
    frame = read_frame(tmp_path / name)
    assert frame.shape[1] * 3 == frame.shape[0] * 4
    assert gate.identify(frame).person == "ada"


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".tif", ".webp"])
@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.95])
def test_a_file_cut_short_is_an_error_and_nothing_else_is_printed(tmp_path, capfd, suffix, share):
    whole = cv2.imencode(suffix, photo(0))[1].tobytes()
    (path := tmp_path / f"cut{suffix}").write_bytes(whole[: int(len(whole) * share)])
    with pytest.raises(InputError, match="cut"):
        read_frame(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("side", [11_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    png = bytearray(cv2.imencode(".png", np.zeros((1, 1), np.uint8))[1])
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "vast.png").write_bytes(png)
    with pytest.raises(InputError, match="120 megapixels"):
        read_frame(tmp_path / "vast.png")


@given(
    st.sampled_from([".jpg", ".png", ".bmp", ".tif", ".webp"]),
    st.lists(st.tuples(st.integers(0, 199), st.integers(0, 255)), max_size=4),
)
def test_a_damaged_file_is_a_frame_or_a_clear_error(tmp_path_factory, suffix, damage):
    content = bytearray(cv2.imencode(suffix, photo(0)[::16, ::16])[1])
    for place, value in damage:
        content[place] = value
    (path := tmp_path_factory.getbasetemp() / "damaged").write_bytes(content)
    try:
        assert read_frame(path).dtype == np.uint8
    except InputError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize(
    "array", [np.zeros((0, 0), np.uint8), np.zeros((9, 9)), np.zeros((9, 9, 2), np.uint8)]
)
def test_an_array_that_is_no_image_is_an_error(array):
    with pytest.raises(InputError, match="grey or BGR"):
        read_frame(array)


@pytest.mark.parametrize("images", [[None], b"a photo's bytes", 7])
def test_what_is_neither_a_path_nor_an_array_is_an_error(gate, images):
    with pytest.raises(InputError, match="a path or an array"):
        gate.identify(images)


@pytest.mark.parametrize("depth", [8, 10, 12, 16])
def test_deep_colour_keeps_every_level(tmp_path, depth):
    by_opencv(np.copy)(photo(0).astype(np.uint16) << (depth - 8), tmp_path / "deep.png")
    assert np.array_equal(read_frame(tmp_path / "deep.png"), photo(0))


@pytest.mark.parametrize("level", [np.float32(0.5), np.int32(1 << 20), np.int32(-5)])
def test_pixels_without_a_known_white_are_an_error_and_not_a_dark_photo(tmp_path, level):
    PIL.Image.fromarray(np.full((9, 9), level)).save(tmp_path / "odd.tif")
    with pytest.raises(InputError, match="8 or 16 bits"):
        read_frame(tmp_path / "odd.tif")
