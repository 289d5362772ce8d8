import io
import struct

import numpy as np
import pytest
import tifffile

from evenblur.errors import DamagedFileError, TooLargeError, UnsupportedFormatError
from tests.media.reading import PICTURE, opened, read
from tests.media.samples import SAMPLES, pillow, tiff
from tests.pictures import grey, scene


def test_the_limit_covers_every_page():
    with pytest.raises(TooLargeError):
        opened(tiff(PICTURE, scene(100, 100)), max_pixels=9000)


def test_a_thumbnail_is_no_frame():
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(PICTURE)
        writer.write(PICTURE[::8, ::8], subfiletype=1)
    assert opened(file.getvalue()).count == 1


def test_a_file_that_ends_between_pages_is_cut_short():
    data = tiff(PICTURE, PICTURE)
    second_page = tifffile.TiffFile(io.BytesIO(data)).pages[1].offset
    with pytest.raises(DamagedFileError, match="cut short"):
        opened(data[:second_page])


def test_pages_in_a_loop_end():
    data = bytearray(tiff(PICTURE))
    pages = tifffile.TiffFile(io.BytesIO(data)).pages
    struct.pack_into("<I", data, pages.next_page_offset, pages[0].offset)
    with pytest.raises(DamagedFileError):
        opened(data)


def test_a_strip_may_not_claim_more_than_its_page():
    data = bytearray(SAMPLES["tiff-jpeg"](PICTURE))
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, 60000, 60000)
    with pytest.raises(DamagedFileError, match="contradicts"):
        read(data)


def test_a_fax():
    black_and_white = grey(PICTURE) > 128
    frame = read(pillow(black_and_white, "TIFF", compression="group4"))
    assert np.array_equal(frame.luma, 255 * black_and_white)


@pytest.mark.parametrize(
    ("pixels", "options", "named"),
    [
        (PICTURE, {"compression": "lerc"}, "LERC"),
        (grey(PICTURE), {"photometric": "cfa"}, "CFA"),
        (grey(PICTURE).astype(np.complex64), {}, "samples"),
    ],
)
def test_an_exotic_encoding_is_named(pixels, options, named):
    with pytest.raises(UnsupportedFormatError, match=named):
        read(tiff(pixels, **options))


def test_a_missing_compression_tag_means_none():
    data = tiff(PICTURE)
    compression, private = struct.pack("<HHI", 259, 3, 1), struct.pack("<HHI", 65000, 3, 1)
    assert compression in data
    assert np.array_equal(read(data.replace(compression, private, 1)).pixels, PICTURE)
