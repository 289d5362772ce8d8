"""The coarse grid on which a picture is measured."""

import math

import numpy as np

from evenblur.arrays import Bytes
from evenblur.kernel import kernel

SAMPLES = 8  # rows read in a cell, and the side of the smallest cell in pixels
GRID_SIDE = 112  # cells double in size until the grid has at most this number squared


def cell_size(shape: tuple[int, ...]) -> int:
    doublings = math.ceil(math.log2(math.sqrt(shape[0] * shape[1]) / (SAMPLES * GRID_SIDE)))
    return SAMPLES << max(doublings, 0)


def grid_shape(shape: tuple[int, ...], size: int) -> tuple[int, int]:
    """The cells at the far edges may be partial."""
    return -(-shape[0] // size), -(-shape[1] // size)


def cell_ranges(luma: Bytes) -> Bytes:
    """The range of grey levels in each cell, over `SAMPLES` of its rows."""
    size = cell_size(luma.shape)
    ranges = np.empty(grid_shape(luma.shape, size), np.uint8)
    _cell_ranges(luma, size, ranges)
    return ranges


@kernel
def _cell_ranges(luma: Bytes, size: int, ranges: Bytes) -> None:
    """Each band is reduced to one row, and that is halved until a cell is one column."""
    height, width = luma.shape
    columns = ranges.shape[1]
    # The darkest level is kept inverted, so that both extremes are maxima.
    extremes, spare = np.empty(2 * columns * size, np.uint8), np.empty(2 * columns * size, np.uint8)
    for band in range(len(ranges)):
        extremes[:] = 0
        low, high = extremes, extremes[columns * size :]
        for sample in range(SAMPLES):
            row = luma[min(band * size + sample * (size // SAMPLES), height - 1)]
            for column in range(width):
                low[column] = max(low[column], np.uint8(~row[column]))
                high[column] = max(high[column], row[column])
        length = columns * size
        while length > columns:
            # Neighbours are read as one wider number, because a loop with a stride won't vectorize.
            pairs = extremes.view(np.uint16)
            for column in range(length):
                spare[column] = max(np.uint8(pairs[column]), np.uint8(pairs[column] >> 8))
            extremes, spare, length = spare, extremes, length // 2
        for cell in range(columns):
            ranges[band, cell] = extremes[columns + cell] - (255 - extremes[cell])
