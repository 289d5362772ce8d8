"""Vertical edges, for Marziliano's measure.

Along a row, an edge is a run of steps in one direction, from one local extremum to the next, in
which the edge detector fires. Following a run is serial, so 16 rows are followed at once: each
column has a 16-bit word with one bit for each row.
"""

import numpy as np

from evenblur.arrays import Array
from evenblur.blur.lanes import LANES, load, spread, store, total
from evenblur.blur.measures.plane import Plane
from evenblur.kernel import kernel

ROWS = 16  # at most two cells high


def add_up_edges(plane: Plane, threshold: int) -> tuple[int, int]:
    """The summed widths and heights of edges whose soft step somewhere exceeds `threshold`."""
    return _add_up(plane, threshold, np.zeros((4, plane.width + LANES), np.int16))


@kernel
def _add_up(plane: Plane, threshold: int, words: Array) -> tuple[int, int]:
    rises, falls, links, edges = words[0], words[1], words[2], words[3]
    widths = heights = 0
    for top in range(0, plane.height, ROWS):
        rows = min(ROWS, plane.height - top)
        _detect(plane, top, rows, threshold, rises, falls, edges)
        _follow(rises, falls, links, edges)
        width, height = _add_rows(plane, top, rows, edges)
        widths += width
        heights += height
    return widths, heights


@kernel
def _detect(
    plane: Plane, top: int, rows: int, threshold: int, rises: Array, falls: Array, edges: Array
) -> None:
    """Mark the steps that rise, that fall, and where the detector fires. The top row is bit 0."""
    luma, stride = plane.luma, plane.luma.shape[1]
    upper, lower = plane.inside[top // plane.cell], plane.inside[(top + rows - 1) // plane.cell]
    for column in range(0, plane.width, LANES):
        rising = falling = firing = spread(0)
        at = (top + rows) * stride + column
        below = load(luma, at + stride + 3) - load(luma, at + stride)
        here = load(luma, at + 3) - load(luma, at)
        for _ in range(rows):
            centre, right = load(luma, at + 1), load(luma, at + 2)
            at -= stride
            above = load(luma, at + 3) - load(luma, at)
            # A comparison that holds is −1, so each of these shifts one bit in.
            rising = rising * 2 - (right > centre)
            falling = falling * 2 - (centre > right)
            firing = firing * 2 - (abs(above + here + below) > threshold)
            below, here = here, above
        counts = load(upper, column) & load(upper, column + 1) & 0x00FF
        counts |= load(lower, column) & load(lower, column + 1) & 0xFF00
        store(rises, column, rising & counts)
        store(falls, column, falling & counts)
        store(edges, column, firing & (rising | falling) & counts)


@kernel
def _follow(rises: Array, falls: Array, links: Array, edges: Array) -> None:
    """Grow `edges` from where the detector fired to both ends of each run."""
    last = len(edges) - 1
    for column in range(last):
        links[column] = rises[column] & rises[column + 1] | falls[column] & falls[column + 1]
    rightward = leftward = 0
    for column in range(last):
        rightward |= edges[column]
        edges[column] = rightward
        rightward &= links[column]
        back = np.uint64(last - 1 - column)
        leftward = leftward & links[back] | edges[back]
        edges[back] = leftward


@kernel
def _add_rows(plane: Plane, top: int, rows: int, edges: Array) -> tuple[int, int]:
    luma, stride, one = plane.luma, plane.luma.shape[1], spread(1)
    all_widths = all_heights = 0
    for column in range(0, plane.width, LANES):
        words, at = load(edges, column), top * stride + column
        widths = heights = spread(0)
        for _ in range(rows):
            at += stride
            widths += words & one
            heights += (words & one) * abs(load(luma, at + 2) - load(luma, at + 1))
            words = words >> 1
        all_widths += total(widths)
        all_heights += total(heights)
    return all_widths, all_heights
