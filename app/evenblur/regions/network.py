"""What the blur network is shown, in training and in serving alike.

It sees the colours of a small copy of the picture. Shrinking hides a blur of a few pixels, so it
also gets the picture's fine detail, measured before shrinking and summed over coarse cells.
"""

from typing import NamedTuple

import cv2
import numpy as np

from evenblur.arrays import Bytes, Floats
from evenblur.blur.curvature import DIRECTIONS, curvature_energy
from evenblur.blur.scaling import Size, resize, size_within, view_size

PIXELS = 384 * 256  # of the small copy
STRIDE = 32  # pixels of the small copy to one of the encoder's coarsest cells
CELL = 4  # pixels of the small copy to a cell of the detail and of the output
OCTAVES = 3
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
        curvature_energy(view, detail[octave * DIRECTIONS : (octave + 1) * DIRECTIONS])
        view = resize(view, (view.shape[1] // 2, view.shape[0] // 2))
    energies = detail[:-1].reshape(-1, width // CELL)
    cv2.log(energies + np.float32(0.5), dst=energies)
    detail[-1] = shrinkage
    return NetworkInput(resize(rgb, (width, height)), detail)
