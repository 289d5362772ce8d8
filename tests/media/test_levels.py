"""Bit depths, floats and alpha."""

import numpy as np
import pytest

from tests.media.reading import PICTURE, difference, read
from tests.media.samples import deepened, dicom, pillow, png_with_sbit, tiff, with_alpha
from tests.pictures import encoded, grey

GREY = grey(PICTURE)
RAMP = np.tile(np.linspace(0, 255, 96).astype(np.uint8), (64, 1))


@pytest.mark.parametrize("depth", [10, 12, 16])
@pytest.mark.parametrize("save", [encoded, tiff])
def test_an_undeclared_depth_is_the_least_that_holds_the_values(save, depth):
    frame = read(save(deepened(PICTURE, depth)))
    assert frame.depth == depth
    assert np.array_equal(frame.pixels, deepened(PICTURE, depth))


@pytest.mark.parametrize(
    "save",
    [
        lambda dark: png_with_sbit(deepened(dark, 16), 16),
        lambda dark: png_with_sbit(deepened(dark, 12) << 4, 12),
        lambda dark: dicom(deepened(dark, 12), BitsStored=12),
        lambda dark: dicom(deepened(dark, 16), WindowCenter=32768, WindowWidth=65536),
    ],
)
def test_a_declared_depth_keeps_a_dark_picture_dark(save):
    dark = GREY // 16
    assert np.array_equal(read(save(dark)).luma, dark)


@pytest.mark.parametrize(
    "elements",
    [
        {},
        {"WindowCenter": 512, "WindowWidth": 1024},
        {"WindowCenter": [100, 300], "WindowWidth": [50, 200]},
        {"WindowCenter": 512, "WindowWidth": 1024, "BitsStored": 12},
        {"WindowCenter": 24, "WindowWidth": 2048, "RescaleSlope": 2, "RescaleIntercept": -1000},
    ],
)
def test_ten_bits_that_dicom_calls_more(elements):
    assert np.array_equal(read(dicom(deepened(RAMP, 10), **elements)).luma, RAMP)


@pytest.mark.parametrize("white", [1, 255, 4095, 65535])
def test_floats_take_the_usual_white(white):
    assert np.array_equal(read(tiff(GREY * np.float32(white / 255))).luma, GREY)


def test_floats_beyond_white_are_not_clipped():
    assert difference(read(tiff(RAMP * np.float32(4 / 255))).luma, RAMP) < 0.01


def test_a_few_negative_floats_are_black_and_many_are_signed_data():
    overshoot = GREY / np.float32(255)
    overshoot[0] = -0.4
    assert np.array_equal(read(tiff(overshoot)).luma[1:], GREY[1:])
    assert np.array_equal(read(tiff(RAMP - np.float32(128))).luma, RAMP)


def test_floats_that_are_no_numbers_are_black():
    values = GREY / np.float32(255)
    values[0, :3] = np.nan, np.inf, -np.inf
    luma = read(tiff(values)).luma
    assert not luma[0, :3].any()
    assert np.array_equal(luma[1:], GREY[1:])


def test_signed_samples_keep_their_order():
    values = deepened(RAMP, 12).astype(np.int16) - 1024
    assert np.array_equal(read(dicom(values)).luma, RAMP)


@pytest.mark.parametrize(
    "save",
    [
        encoded,
        lambda pixels: encoded(deepened(pixels, 16)),
        lambda pixels: tiff(pixels / np.float32(255), photometric="rgb"),
        lambda pixels: pillow(pixels, "TIFF"),
        lambda pixels: pillow(pixels, "WEBP", lossless=True, exact=True),
    ],
)
def test_alpha_is_kept_apart_from_colour(save):
    frame = read(save(with_alpha(PICTURE, RAMP)))
    assert np.array_equal(frame.opacity, RAMP)
    assert np.array_equal(frame.rgb, PICTURE)


def test_premultiplied_colour_is_restored():
    half = with_alpha(np.rint(PICTURE * (128 / 255)).astype(np.uint8), 128)
    assert difference(read(tiff(half, extrasamples=["assocalpha"])).rgb, PICTURE) < 1


@pytest.mark.parametrize("format", ["PNG", "GIF"])
def test_a_palette_s_transparent_entry(format):
    frame = read(pillow(RAMP, format, "P", transparency=0))
    assert 0 < np.mean(frame.opacity == 0) < 0.1
