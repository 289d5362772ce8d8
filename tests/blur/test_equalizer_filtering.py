import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenblur.blur.equalizer.filtering import smooth, smoother
from evenblur.blur.equalizer.kernels import added_sigma, taps_for

SLACK = 0.56  # grey levels: one rounding, and the fixed-point filter's own error


def noise(shape, dtype=np.uint8, seed=0):
    return np.random.default_rng(seed).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


@given(
    height=st.integers(1, 40),
    width=st.sampled_from([1, 2, 21, 22, 63, 64, 65, 150]),
    channels=st.sampled_from([(), (3,)]),
    dtype=st.sampled_from([np.uint8, np.uint16]),
    passes=st.sampled_from([1, 2, 7, 30, 200]),
)
def test_one_filter_gives_the_papers_passes(height, width, channels, dtype, passes):
    pixels = noise((height, width, *channels), dtype)
    expected = pixels.astype(float)
    for _ in range(passes):
        expected = cv2.GaussianBlur(expected, (3, 3), 1)
    result = smooth(pixels, taps_for(passes, "iterative"))
    assert result.dtype == dtype
    assert abs(result - expected).max() < SLACK


@pytest.mark.parametrize("method", ["iterative", "exact"])
@pytest.mark.parametrize("passes", [1, 10, 1000])
def test_the_added_sigma_is_the_spread_of_the_filter(method, passes):
    taps = taps_for(passes, method)
    spread = np.sqrt(2 * taps @ np.arange(len(taps)) ** 2)
    assert spread == pytest.approx(added_sigma(passes), rel=0.015)


@pytest.mark.parametrize("passes", [0.01, 0.5, 29, 800])
@pytest.mark.parametrize("level", [0, 1, 128, 254, 255])
def test_a_flat_picture_keeps_its_level(passes, level):
    flat = np.full((9, 80), level, np.uint8)
    assert (smooth(flat, taps_for(passes, "exact")) == level).all()


@pytest.mark.parametrize("shape", [(200, 300), (200, 300, 3)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_what_lies_outside_the_field_stays_and_lends_nothing(shape, dtype):
    field = cv2.circle(np.zeros(shape[:2], np.uint8), (150, 90), 130, 255, -1)
    field[64, 128] = field[100:103, 30:60] = 0
    inside, taps = field > 0, taps_for(12, "exact")
    pixels, other = noise(shape, dtype), noise(shape, dtype, seed=1)
    other[inside] = pixels[inside]
    result = smoother(pixels, field)(taps)
    assert (result[~inside] == pixels[~inside]).all()
    assert (result[inside] == smoother(other, field)(taps)[inside]).all()
    core = cv2.erode(field, np.ones((2 * len(taps),) * 2)) > 0
    assert (result[core] == smooth(pixels, taps)[core]).all()


def test_the_rim_of_the_field_keeps_its_own_shade():
    field = cv2.circle(np.zeros((301, 403), np.uint8), (200, 150), 170, 255, -1)
    shaded = cv2.copyTo(np.tile(np.linspace(100, 200, 403).astype(np.uint8), (301, 1)), field)
    assert cv2.absdiff(smoother(shaded, field)(taps_for(29, "exact")), shaded).max() <= 3
