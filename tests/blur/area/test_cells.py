import numpy as np
import pytest

from evenblur.blur.area.cells import cell_ranges, cell_size


def plain_ranges(luma, size):
    padded = np.pad(luma, [(0, -side % size) for side in luma.shape], "edge")[:: size // 8]
    return np.ptp(padded.reshape(len(padded) // 8, 8, -1, size), axis=(1, 3))


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 1), (61, 83), (901, 1003), (1810, 1830)])
def test_the_ranges_match_plain_ones(shape):
    luma = np.random.default_rng(0).normal(128, 40, shape).clip(0, 255).astype(np.uint8)
    np.testing.assert_array_equal(cell_ranges(luma), plain_ranges(luma, cell_size(shape)))
