import io

import numpy as np
import pytest
from PIL import Image

from evenblur.errors import BadParameterError
from evenblur.media.encode import encode
from evenblur.media.frame import Frame
from tests.media.reading import PICTURE, difference, read
from tests.media.samples import deepened
from tests.pictures import blurred, decoded, encoded, grey, scene


@pytest.mark.parametrize("format", ["png", "tiff"])
@pytest.mark.parametrize("depth", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("transparent", [False, True])
@pytest.mark.parametrize("dimming", [1, 20])
def test_a_frame_reads_back_the_same(format, depth, colour, transparent, dimming):
    def at_depth(pixels):
        return pixels if depth == 8 else deepened(pixels, depth)

    pixels = at_depth(PICTURE if colour else grey(PICTURE)) // dimming
    alpha = at_depth(PICTURE[..., 0].copy()) if transparent else None
    frame = read(encode(Frame(pixels, alpha=alpha, depth=depth), format))
    assert frame.depth == 8 * pixels.itemsize
    spare_bits = frame.depth - depth
    assert np.array_equal(frame.pixels >> spare_bits, pixels)
    assert np.array_equal(frame.alpha >> spare_bits, alpha) if transparent else frame.alpha is None


@pytest.mark.parametrize("format", ["png", "tiff"])
@pytest.mark.parametrize("depth", [10, 12])
def test_a_deep_picture_looks_right_in_an_ordinary_viewer(format, depth):
    data = encode(Frame(deepened(PICTURE, depth), depth=depth), format)
    assert difference(np.array(Image.open(io.BytesIO(data)).convert("RGB")), PICTURE) < 0.6


@pytest.mark.parametrize("pixels", [PICTURE, grey(PICTURE)])
def test_a_jpeg_of_a_cut_out_is_on_white(pixels):
    alpha = np.tile(np.repeat(np.uint8([0, 128, 255]), 32), (64, 1))
    share = alpha / 255 if pixels.ndim == 2 else alpha[..., None] / 255
    received = decoded(encode(Frame(pixels, alpha=alpha), "jpeg"))
    assert difference(received, share * pixels + (1 - share) * 255) < 2


@pytest.mark.parametrize("format", ["png", "tiff"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 96), (64, 1), (3, 3), (4, 4), (64, 96)])
@pytest.mark.parametrize("whole", [PICTURE, grey(PICTURE), deepened(PICTURE, 16)])
def test_another_decoder_finds_the_same_values(format, shape, whole):
    pixels = whole[: shape[0], : shape[1]].copy()
    data = encode(Frame(pixels, depth=8 if pixels.dtype == np.uint8 else 16), format)
    assert np.array_equal(decoded(data), pixels)


@pytest.mark.parametrize("pixels", [PICTURE, grey(PICTURE)])
def test_jpeg_has_8_bits(pixels):
    assert difference(decoded(encode(Frame(deepened(pixels, 10), depth=10), "jpeg")), pixels) < 2


def test_a_picture_too_wide_for_jpeg():
    with pytest.raises(BadParameterError, match="PNG"):
        encode(Frame(np.zeros((1, 70_000), np.uint8)), "jpeg")


@pytest.mark.parametrize("format", ["png", "tiff", "jpeg"])
def test_there_is_no_metadata(format):
    image = Image.open(io.BytesIO(encode(Frame(PICTURE), format)))
    description, software, date = 270, 305, 306
    assert not {"exif", "xmp", "icc_profile", "comment"} & image.info.keys()
    assert not {description, software, date} & image.getexif().keys()


def test_a_png_is_about_as_small_as_opencv_s():
    pixels = blurred(scene(), 4)
    assert len(encode(Frame(pixels), "png")) < 1.2 * len(encoded(pixels))
