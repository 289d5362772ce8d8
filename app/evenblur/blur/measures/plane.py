"""Luma and its valid area, padded so that a kernel can read whole lanes around any pixel."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from evenblur.arrays import Bytes
from evenblur.blur.area import Area
from evenblur.blur.lanes import LANES


class Plane(NamedTuple):
    """Pixel (row, column) is `luma[row + 1, column + 1]`; the margin mirrors the picture.

    `inside[row // cell, column]` has all bits set where the pixel counts, and is 0 past the width.
    """

    luma: Bytes
    inside: NDArray[np.int8]
    cell: int
    height: int
    width: int


def lay_out(area: Area) -> Plane:
    """The box around an area's clean cells, of which there must be some, and their neighbours."""
    cell = area.cell
    left, top, across, down = cv2.boundingRect(cv2.dilate(area.clean, None))
    clean = area.clean[top : top + down, left : left + across]
    luma = area.luma[top * cell : (top + down) * cell, left * cell : (left + across) * cell]
    height, width = luma.shape
    spare = LANES // width + 1  # rows for the lanes that run past the last one's end
    luma = cv2.copyMakeBorder(luma, 1, 2 + spare, 1, 2, cv2.BORDER_REFLECT_101)

    clean = cv2.copyMakeBorder(clean, 0, 0, 0, LANES // 8, cv2.BORDER_CONSTANT)
    eights = np.negative(clean != 0, dtype=np.int64)  # one 64-bit −1 is the mask of eight pixels
    inside = eights.repeat(cell // 8, axis=1).view(np.int8)
    inside[:, width:] = 0
    return Plane(luma, inside, cell, height, width)
