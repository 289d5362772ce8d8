"""Where to look: a bounded number of tiles, spread over the valid area."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Labels
from evenblur.blur.area import Area
from evenblur.kernel import brief_kernel

TILE = 80  # pixels a side
MAX_TILES = 40
MIN_SIDE = 32  # pixels; a smaller picture has no σ

# A clean cell's appeal, by its contrast. It rises slowly, so that a tile seeks detail without
# being drawn to a single crisp speck.
_APPEAL = np.rint(24 + 8 * np.sqrt(np.arange(256))).astype(np.uint8)


@dataclass(frozen=True)
class View:
    """An area at its own size, or reduced. `clean` and `appeal` are grids of `cell` pixels."""

    luma: Bytes
    cell: int
    clean: Bytes
    appeal: Bytes

    @classmethod
    def of(cls, area: Area) -> "View":
        return cls(area.luma, area.cell, area.clean, cv2.LUT(area.contrast, _APPEAL) & area.clean)

    def halved(self) -> "View | None":
        height, width = (side // 2 for side in self.luma.shape)
        if self.cell == 1 or min(height, width) < MIN_SIDE:
            return None
        even = self.luma[: 2 * height, : 2 * width]
        luma = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
        return View(luma, self.cell // 2, self.clean, self.appeal)


def place_tiles(view: View) -> Labels:
    """The top and left of one tile in each zone of the area, where it finds the most contrast."""
    left, top, columns, rows = cv2.boundingRect(view.clean)
    if not rows:
        return np.empty((0, 2), np.int32)
    span = -(-TILE // view.cell)
    down, across = -(-rows // span), -(-columns // span)
    if down * across > MAX_TILES:
        down = min(max(round(math.sqrt(MAX_TILES * down / across)), 1), down, MAX_TILES)
        across = min(MAX_TILES // down, across)
    corners = np.empty((down * across, 2), np.int32)
    totals = cv2.integral(view.appeal[top : top + rows, left : left + columns])
    _best_corners(totals, span, down, across, corners)
    pixels = (corners + np.array([top, left])) * view.cell + (span * view.cell - TILE) // 2
    return np.minimum(pixels, np.maximum(np.array(view.luma.shape) - TILE, 0)).astype(np.int32)


@brief_kernel
def _best_corners(totals: Array, span: int, down: int, across: int, corners: Labels) -> None:
    """`totals` is the summed-area table of the cells' appeal."""
    rows, columns = totals.shape[0] - 1, totals.shape[1] - 1
    for zone in range(down * across):
        best = -1
        for top in range(*_starts(rows, span, zone // across, down)):
            above, below = totals[top], totals[min(top + span, rows)]
            for left in range(*_starts(columns, span, zone % across, across)):
                right = min(left + span, columns)
                appeal = below[right] - below[left] - above[right] + above[left]
                if appeal > best:
                    best, corners[zone, 0], corners[zone, 1] = appeal, top, left


@brief_kernel
def _starts(length: int, span: int, zone: int, zones: int) -> tuple[int, int]:
    """The range of cells at which a zone's tile may start. Narrow zones' tiles overlap."""
    first, last = zone * length // zones, (zone + 1) * length // zones - span
    if last < first:
        first = last = zone * max(length - span, 0) // max(zones - 1, 1)
    return first, last + 1
