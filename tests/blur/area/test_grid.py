import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evenblur.blur.area.grid import darkest, grow, islands, lightest, near, quantile, share, shrink

SHAPES = st.tuples(st.integers(1, 40), st.integers(1, 40))
SIDES = st.sampled_from([1, 3, 5])


@given(SHAPES, SIDES, SIDES)
def test_extremes_match_opencv(shape, rows, columns):
    grid = np.random.default_rng(shape).integers(0, 256, shape, np.uint8)
    assert (lightest(grid, rows, columns) == cv2.dilate(grid, np.ones((rows, columns)))).all()
    assert (darkest(grid, rows) == cv2.erode(grid, np.ones((rows, rows)))).all()


@given(SHAPES, st.floats(0, 1))
def test_islands_match_opencv(shape, density):
    flags = np.random.default_rng(shape).random(shape) < density
    labels, boxes = islands(flags)
    _, known, known_boxes, _ = cv2.connectedComponentsWithStats(
        flags.view(np.uint8), connectivity=4
    )
    assert (boxes[labels[flags]] == known_boxes[known[flags]]).all()
    assert not labels[~flags].any()


@given(SHAPES, SIDES, SIDES, st.floats(0, 1))
def test_flags_grow_and_shrink_as_in_opencv(shape, rows, columns, density):
    flags, box = np.random.default_rng(shape).random(shape) < density, np.ones((rows, columns))
    assert (grow(flags, rows, columns) == cv2.dilate(flags.view(np.uint8), box)).all()
    assert (shrink(flags, rows, columns) == cv2.erode(flags.view(np.uint8), box)).all()


@given(SHAPES, st.integers(0, 255), st.floats(0.01, 1))
def test_statistics_match_numpy(shape, level, part):
    random = np.random.default_rng(shape)
    grid, within = random.integers(0, 256, shape, np.uint8), random.random(shape) < 0.5
    within[0, 0] = True
    close = near(grid, level, 40)
    assert (close == (abs(grid.astype(int) - level) <= 40)).all()
    assert share(close, within) == close[within].mean()
    assert quantile(grid, within, part) == np.quantile(grid[within], part, method="inverted_cdf")
