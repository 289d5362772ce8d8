from itertools import groupby, pairwise
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenblur.blur.measures import EDGE_THRESHOLD, FALL_WITH_BLUR, MEASURES, measure
from evenblur.media.frame import Frame
from tests.areas import find_area
from tests.pictures import blurred, grey, scene


def measured(pixels, mode="full"):
    return measure(find_area(Frame(pixels), mode), MEASURES)


def plain_measures(luma, inside):
    """The definitions, on the pixels where `inside` is true."""
    if not inside.any():
        return dict.fromkeys(MEASURES)
    values = luma.astype(int)
    soft = cv2.boxFilter(luma, cv2.CV_32S, (3, 3), normalize=False)
    counted = {0: inside[:-1], 1: inside[:, :-1] & inside[:, 1:]}
    steps = {axis: np.diff(values, axis=axis) * counted[axis] for axis in counted}
    soft_steps = {axis: abs(np.diff(soft, axis=axis)) / 9 for axis in counted}

    ratios = [
        1 - np.maximum(abs(steps[axis]) - soft_steps[axis], 0).sum() / abs(steps[axis]).sum()
        for axis in counted
        if steps[axis].any()
    ]
    fires = soft_steps[1] > EDGE_THRESHOLD * np.sqrt((steps[1] ** 2).sum() / inside.sum())
    widths, heights = [], []
    for row_steps, row_fires in zip(steps[1], fires, strict=True):
        for sign, run in groupby(range(len(row_steps)), key=np.sign(row_steps).__getitem__):
            columns = list(run)
            if sign and row_fires[columns].any():
                widths.append(len(columns))
                heights.append(abs(row_steps[columns].sum()))
    return {
        "marziliano": np.mean(widths) / np.mean(heights) if widths else None,
        "crete": max(ratios, default=None),
        "contrast": sum((step**2).sum() for step in steps.values()) / inside.sum(),
        "laplacian": cv2.Laplacian(luma, cv2.CV_64F)[inside].var(),
    }


@settings(max_examples=100)
@given(
    height=st.integers(1, 50),
    width=st.integers(1, 70),
    sigma=st.sampled_from([0, 1, 3]),
    cell=st.sampled_from([8, 16]),
    clean_share=st.sampled_from([1, 0.6, 0.1]),
    seed=st.integers(0, 99),
)
def test_kernels_match_the_plain_definitions(height, width, sigma, cell, clean_share, seed):
    random = np.random.default_rng(seed)
    luma = blurred(random.integers(0, 256, (height, width), np.uint8), sigma)
    clean = random.random((-(-height // cell), -(-width // cell))) < clean_share
    area = SimpleNamespace(luma=luma, cell=cell, clean=clean * np.uint8(255))
    inside = clean.repeat(cell, 0).repeat(cell, 1)[:height, :width]
    assert measure(area, MEASURES) == pytest.approx(plain_measures(luma, inside))


def test_the_largest_steps_on_the_longest_rows_do_not_overflow():
    luma = (np.indices((3, 40_000)).sum(axis=0) % 2 * 255).astype(np.uint8)
    assert measured(luma) == pytest.approx(plain_measures(luma, np.ones(luma.shape, bool)))


def test_an_edge_measures_its_width_over_its_height():
    row = np.clip((np.arange(64) - 30) * 25, 0, 100).astype(np.uint8)
    assert measured(np.tile(row, (20, 1)))["marziliano"] == pytest.approx(4 / 100)


@pytest.mark.parametrize("name", MEASURES)
def test_more_blur_moves_each_measure_one_way(name):
    values = [measured(blurred(grey(scene()), sigma))[name] for sigma in (0, 0.7, 1.2, 2)]
    direction = -1 if name in FALL_WITH_BLUR else 1
    assert all(direction * (later - earlier) > 0 for earlier, later in pairwise(values))


def test_a_flat_picture_has_no_energy_and_no_edges():
    flat = np.full((30, 40), 90, np.uint8)
    assert measured(flat) == {"marziliano": None, "crete": None, "contrast": 0, "laplacian": 0}


def test_only_the_classic_measures_that_were_asked_for_come_back():
    area = find_area(Frame(scene()), "full")
    assert list(measure(area, ["sigma", "crete"])) == ["crete"]
    assert measure(area, ["sigma"]) == {}


def test_the_edge_of_a_border_does_not_count():
    soft = blurred(grey(scene(480, 640)), 3)
    bordered = cv2.copyMakeBorder(soft, 48, 48, 64, 64, cv2.BORDER_CONSTANT, value=0)
    assert measured(bordered, "auto") == pytest.approx(measured(soft), rel=0.05)
    assert measured(bordered)["laplacian"] > 5 * measured(soft)["laplacian"]
