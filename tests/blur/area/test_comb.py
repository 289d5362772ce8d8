import numpy as np
import pytest

from evenblur.blur.area.comb import is_combed, suppress_comb
from evenblur.training.simulation.defects import add_noise, compress_jpeg, interlace
from tests.overlays import page, photo, tissue
from tests.pictures import blurred


@pytest.mark.parametrize(("sigma", "shift"), [(0, 12), (4, 3), (4, 12)])
def test_a_comb_is_found_in_the_pixels(sigma, shift):
    combed = compress_jpeg(interlace(blurred(photo(), sigma), shift), 90)
    assert is_combed(combed)
    assert not is_combed(suppress_comb(combed))


def test_one_moving_edge_is_enough():
    luma = add_noise(tissue(), 4, np.random.default_rng(0))
    luma[::2, 200:] //= 2
    luma[1::2, 206:] //= 2
    assert is_combed(luma)


def test_line_stripes_are_found():
    striped = tissue()
    striped[::2] += 2
    assert is_combed(striped)


def test_other_pictures_have_no_comb():
    noisy = add_noise(tissue(), 15, np.random.default_rng(0))
    checks = (np.indices((200, 200)) // 8).sum(axis=0) % 2 * 255
    for luma in photo(), page(), noisy, compress_jpeg(noisy, 10), checks.astype(np.uint8):
        assert not is_combed(luma)


@pytest.mark.parametrize("rows", [8, 9])
def test_suppressing_keeps_the_even_rows_and_fills_in_between(rows):
    ramp = np.arange(0, 10 * rows, 10, dtype=np.uint8)[:, None].repeat(4, axis=1)
    combed = ramp.copy()
    combed[1::2] = 255
    assert (suppress_comb(combed)[:7] == ramp[:7]).all()
    assert suppress_comb(combed).max() < 255
