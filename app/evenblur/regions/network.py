"""What the blur network is shown, in training and in serving alike.

It sees the colours of a small copy of the picture. Shrinking hides a blur of a few pixels, so it
also gets the picture's fine detail, measured before shrinking and summed over coarse cells.
"""

from typing import NamedTuple

import cv2
import numpy as np

from evenblur.arrays import Bytes, Floats
from evenblur.kernel import kernel
from evenblur.regions.scaling import Size, resize, size_within, view_size

PIXELS = 384 * 256  # of the small copy
STRIDE = 32  # pixels of the small copy to one of the encoder's coarsest cells
CELL = 4  # pixels of the small copy to a cell of the detail and of the output
OCTAVES = 3
DIRECTIONS = 4
DETAIL_CHANNELS = OCTAVES * DIRECTIONS + 1


class NetworkInput(NamedTuple):
    colours: Bytes  # (rows, columns, 3)
    detail: Floats  # (DETAIL_CHANNELS, rows / CELL, columns / CELL)


def network_input(rgb: Bytes, luma: Bytes, size: Size | None = None) -> NetworkInput:
    """`size` is that of the small copy; only training, which needs equal sizes, chooses it."""
    view = resize(luma, view_size(*luma.shape[::-1]))
    width, height = size or size_within(view.shape[1], view.shape[0], PIXELS, STRIDE)
    detail = np.empty((DETAIL_CHANNELS, height // CELL, width // CELL), np.float32)
    shrinkage = np.log(view.size / (width * height))
    for octave in range(OCTAVES):
        _curvature_energy(view, detail[octave * DIRECTIONS : (octave + 1) * DIRECTIONS])
        view = resize(view, (view.shape[1] // 2, view.shape[0] // 2))
    energies = detail[:-1].reshape(-1, width // CELL)
    cv2.log(energies + np.float32(0.5), dst=energies)
    detail[-1] = shrinkage
    return NetworkInput(resize(rgb, (width, height)), detail)


@kernel
def _curvature_energy(luma: Bytes, energy: Floats) -> None:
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
        bend = np.float32(np.int16(np.int32(before[place]) + after[place] - 2 * centre[place]))
        sums[place] += bend * bend
