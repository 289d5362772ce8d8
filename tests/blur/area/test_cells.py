import numpy as np
import pytest

from evenblur.blur.area.cells import survey


def plain_survey(luma, size):
    gap = size // 8
    padded = np.pad(luma.astype(int), [(0, -side % size) for side in luma.shape], "edge")[::gap]
    steps = np.zeros_like(padded)
    width = luma.shape[1]
    steps[:, : max(width - gap, 0)] = abs(padded[:, gap:width] - padded[:, : max(width - gap, 0)])
    cells, steps = (each.reshape(len(each) // 8, 8, -1, size) for each in (padded, steps))
    means = np.floor(cells.mean(axis=(1, 3)) + 0.5)
    return cells.min(axis=(1, 3)), cells.max(axis=(1, 3)), means, steps.max(axis=(1, 3))


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 1), (61, 83), (901, 1003), (1810, 1830)])
def test_the_survey_matches_a_plain_one(shape):
    luma = np.random.default_rng(0).normal(128, 40, shape).clip(0, 255).astype(np.uint8)
    cells = survey(luma)
    found = cells.low, cells.high, cells.mean, cells.step
    np.testing.assert_array_equal(found, plain_survey(luma, cells.size))
