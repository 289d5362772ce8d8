"""The energy of a picture's fine detail, by direction, summed over coarse cells."""

import numpy as np

from evenblur.arrays import Bytes, Floats
from evenblur.kernel import kernel

DIRECTIONS = 4


@kernel
def curvature_energy(luma: Bytes, energy: Floats) -> None:
    """Fill each cell with the mean squared second difference across, down and on each diagonal."""
    height, width = luma.shape[0] - 2, luma.shape[1] - 2
    _, rows, columns = energy.shape
    sums = np.empty((DIRECTIONS, width), np.float32)
    for row in range(rows):
        top = row * height // rows
        bottom = max(top + 1, (row + 1) * height // rows)
        sums[:] = 0
        for line in range(top, bottom):
            above, middle, below = luma[line], luma[line + 1], luma[line + 2]
            _add_curvature(middle, middle[1:], middle[2:], sums[0])
            _add_curvature(above[1:], middle[1:], below[1:], sums[1])
            _add_curvature(above, middle[1:], below[2:], sums[2])
            _add_curvature(above[2:], middle[1:], below, sums[3])
        for column in range(columns):
            left = column * width // columns
            right = max(left + 1, (column + 1) * width // columns)
            share = np.float32(1 / ((bottom - top) * (right - left)))
            for direction in range(DIRECTIONS):
                total = np.float32(0)
                for place in range(left, right):
                    total += sums[direction, np.uint32(place)]
                energy[direction, row, column] = total * share


@kernel
def _add_curvature(before: Bytes, centre: Bytes, after: Bytes, sums: Floats) -> None:
    for place in range(len(sums)):
        curvature = np.float32(np.int16(np.int32(before[place]) + after[place] - 2 * centre[place]))
        sums[place] += curvature * curvature
