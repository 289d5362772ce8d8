"""A coarse grid of statistics, on which the area is found."""

import math
from dataclasses import dataclass

import numpy as np

from evenblur.arrays import Bytes, Labels
from evenblur.kernel import kernel

SAMPLES = 8  # rows read in a cell, and the side of the smallest cell in pixels
GRID_SIDE = 112  # cells double in size until the grid has at most this number squared


@dataclass(frozen=True)
class Cells:
    """Each grid has one entry for a square of `size` pixels. Those at the far edges are partial."""

    size: int
    low: Bytes
    high: Bytes
    mean: Bytes
    step: Bytes  # the largest difference between pixels an eighth of a cell apart in a row


def cell_size(shape: tuple[int, ...]) -> int:
    doublings = math.ceil(math.log2(math.sqrt(shape[0] * shape[1]) / (SAMPLES * GRID_SIDE)))
    return SAMPLES << max(doublings, 0)


def grid_shape(shape: tuple[int, ...], size: int) -> tuple[int, int]:
    return -(-shape[0] // size), -(-shape[1] // size)


def survey(luma: Bytes) -> Cells:
    size = cell_size(luma.shape)
    grids = np.empty((4, *grid_shape(luma.shape, size)), np.uint8)
    _survey(luma, size, grids)
    return Cells(size, *grids)


@kernel
def _survey(luma: Bytes, size: int, grids: Bytes) -> None:
    """Each band is reduced to one row, and that is halved until a cell is one column."""
    gap, padded = size // SAMPLES, grids.shape[2] * size
    # The darkest level is kept inverted, so that all three extremes are maxima.
    extremes, spare = np.empty(3 * padded, np.uint8), np.empty(3 * padded, np.uint8)
    totals, spare_totals = np.empty(padded, np.int32), np.empty(padded, np.int32)
    for band in range(grids.shape[1]):
        for column in range(3 * padded):
            extremes[column] = 0
        _reduce_band(luma, band * size, gap, extremes, totals)
        length = padded
        while length > grids.shape[2]:
            length //= 2
            # Neighbours are read as one wider number, because a loop with a stride won't vectorize.
            pairs, total_pairs = extremes.view(np.uint16), totals.view(np.int64)
            for column in range(3 * length):
                spare[column] = max(np.uint8(pairs[column]), np.uint8(pairs[column] >> 8))
            for column in range(length):
                spare_totals[column] = total_pairs[column] + (total_pairs[column] >> 32)
            extremes, spare, totals, spare_totals = spare, extremes, spare_totals, totals
        for cell in range(length):
            grids[0, band, cell] = 255 - extremes[cell]
            grids[1, band, cell] = extremes[length + cell]
            grids[2, band, cell] = np.uint8(totals[cell] * (1 / (size * SAMPLES)) + 0.5)
            grids[3, band, cell] = extremes[2 * length + cell]


@kernel
def _reduce_band(luma: Bytes, top: int, gap: int, extremes: Bytes, totals: Labels) -> None:
    height, width = luma.shape
    low, high, step = extremes, extremes[len(totals) :], extremes[2 * len(totals) :]
    sums = np.zeros(width, np.uint16)
    for sample in range(SAMPLES):
        row = luma[min(top + sample * gap, height - 1)]
        for column in range(width):
            value = row[column]
            low[column] = max(low[column], np.uint8(~value))
            high[column] = max(high[column], value)
            sums[column] += value
        ahead = row[gap:]
        for column in range(width - gap):
            rise = max(row[column], ahead[column]) - min(row[column], ahead[column])
            step[column] = max(step[column], np.uint8(rise))
    for column in range(width):
        totals[column] = sums[column]
    for column in range(width, len(totals)):
        totals[column] = sums[width - 1]
