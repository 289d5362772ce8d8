import struct

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageOps

from evenblur.errors import DamagedFileError, TooLargeError, UnsupportedFormatError
from tests.media.reading import PICTURE, difference, opened, read
from tests.media.samples import SAMPLES, pillow

JPEG = SAMPLES["jpeg"](PICTURE)
FRAME_HEADER = JPEG.index(b"\xff\xc0")


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_every_orientation_comes_upright(format, orientation):
    expected = Image.fromarray(PICTURE)
    expected.getexif()[274] = orientation
    expected = np.array(ImageOps.exif_transpose(expected))
    options = {} if format == "TIFF" else {"quality": 95, "speed": 10}
    frame = read(pillow(PICTURE, format, orientation=orientation, **options))
    assert frame.luma.shape == (frame.height, frame.width)
    assert difference(frame.rgb, expected) < 2.5


def test_broken_exif_leaves_the_picture_as_stored():
    broken = JPEG[:2] + b"\xff\xe1\x00\x12Exif\0\0II*\0\xff\xff\xff\x7f\0\0" + JPEG[2:]
    assert np.array_equal(read(broken).luma, read(JPEG).luma)


@pytest.mark.parametrize(
    "odd",
    [
        JPEG[:-2] + bytes(50) + JPEG[-2:],
        JPEG[:FRAME_HEADER] + b"\0\1\2" + JPEG[FRAME_HEADER:],
        JPEG.replace(b"JFIF\0\1", b"JFIF\0\7"),
        JPEG + b"\xff\xda a motion photo's video" * 200,
    ],
    ids=["padded scan", "padded header", "unknown JFIF version", "trailer"],
)
def test_harmless_oddities_change_nothing(odd):
    assert np.array_equal(read(odd).luma, read(JPEG).luma)
    assert np.array_equal(read(odd).pixels, read(JPEG).pixels)


@pytest.mark.parametrize("kind", ["jpeg", "jpeg-grey", "jpeg-progressive", "jpeg-cmyk", "jpeg-12"])
@pytest.mark.parametrize("ending", [b"\xff\xd9", bytes(5000)], ids=["end marker", "zeros"])
def test_a_cut_file_is_refused_whatever_was_put_at_its_end(kind, ending):
    data = SAMPLES[kind](PICTURE)
    with pytest.raises(DamagedFileError):
        read(data[: len(data) * 2 // 3] + ending)


def test_an_oddity_does_not_hide_a_cut():
    with pytest.raises(DamagedFileError):
        read(JPEG.replace(b"JFIF\0\1", b"JFIF\0\7")[:2000] + b"\xff\xd9")


def test_a_lossless_picture_may_end_in_grey_but_not_be_cut():
    pixels = PICTURE[..., 0].copy()
    pixels[-9:] = 128
    data = imagecodecs.jpeg8_encode(pixels, lossless=True)
    assert np.array_equal(read(data).pixels, pixels)
    with pytest.raises(DamagedFileError):
        read(data[:2000] + b"\xff\xd9")


def test_a_small_file_that_claims_a_huge_picture():
    size = FRAME_HEADER + 5
    with pytest.raises(TooLargeError, match="60000×50000"):
        opened(JPEG[:size] + struct.pack(">HH", 50000, 60000) + JPEG[size + 4 :])


def test_an_exotic_process_is_named():
    with pytest.raises(UnsupportedFormatError, match="hierarchical"):
        read(JPEG.replace(b"\xff\xc0", b"\xff\xc5"))


def test_endless_scans_are_refused():
    data = SAMPLES["jpeg-progressive"](PICTURE)
    last_scan = data[data.rindex(b"\xff\xda") : -2]
    with pytest.raises(UnsupportedFormatError, match="scans"):
        read(data[:-2] + last_scan * 200 + data[-2:])
