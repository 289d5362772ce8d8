"""From cells to pixels. Each cell gets a range of grey levels, and keeps the pixels within it."""

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.blur.area.border import DARK_LEVEL, TOLERANCE, Border
from evenblur.blur.area.grid import grow, lightest, local_mean, shrink
from evenblur.blur.area.layout import OPAQUE, Layout
from evenblur.blur.area.marks import BLOWN, MIN_RISE
from evenblur.kernel import kernel

FRINGE = np.ones((5, 5), np.uint8)  # two pixels around anything excluded share its edge


def field_mask(layout: Layout) -> Bytes:
    low, high = _open_ranges(layout)
    if layout.border is not None:
        _exclude_border(layout.border, layout.cells.mean, low, high)
    if layout.marks.text.any():
        _exclude_ink(layout, low, high)
    mask = _select(layout, low, high)
    for panel in layout.panels:
        mask[panel.top : panel.bottom, panel.left : panel.right] = 0
    mask = cv2.erode(mask, FRINGE)
    if layout.opacity is not None:
        mask[layout.opacity < OPAQUE] = 0
    return mask


def valid_mask(layout: Layout, field: Bytes) -> Bytes:
    low, high = _open_ranges(layout)
    glints = layout.marks.glints
    halfway = cv2.addWeighted(_ground(layout), 0.5, layout.cells.high, 0.5, 0)
    high[glints] = np.minimum(halfway, BLOWN - 5)[glints]
    low[layout.dark] = 255
    return cv2.erode(_select(layout, low, high), FRINGE) & field


def _exclude_border(border: Border, mean: Bytes, low: Bytes, high: Bytes) -> None:
    """At the rim, a pixel is picture if it is a good part of the way from the border to it."""
    level, outside = border.level, border.outside
    beside = local_mean(mean, shrink(~outside), 7)
    margin = np.maximum(abs(beside - level) / 4, TOLERANCE)
    rim = grow(outside)
    lighter = rim & ((beside >= level) | (level < DARK_LEVEL))
    darker = rim & ~lighter
    low[lighter] = np.minimum(level + margin[lighter], 255)
    high[darker] = np.maximum(level - margin[darker], 0)
    beyond = shrink(outside)
    low[beyond], high[beyond] = 255, 0


def _exclude_ink(layout: Layout, low: Bytes, high: Bytes) -> None:
    """Among letters, a pixel is picture if it is nearer to the ground than to the ink."""
    cells, text, ground = layout.cells, layout.marks.text, _ground(layout)
    ink = lightest(np.maximum(cv2.absdiff(cells.high, ground), cv2.absdiff(cells.low, ground)))
    leeway = np.maximum(ink // 5 * 2, MIN_RISE // 2)
    low[text] = np.maximum(low, cv2.subtract(ground, leeway))[text]
    high[text] = np.minimum(high, cv2.add(ground, leeway))[text]


def _ground(layout: Layout) -> Bytes:
    """The grey level under the marks."""
    return cv2.medianBlur(layout.cells.mean, 7)


def _open_ranges(layout: Layout) -> tuple[Bytes, Bytes]:
    return np.zeros_like(layout.cells.mean), np.full_like(layout.cells.mean, 255)


def _select(layout: Layout, low: Bytes, high: Bytes) -> Bytes:
    mask = np.empty(layout.luma.shape, np.uint8)
    _within_ranges(layout.luma, layout.cells.size, low, high, mask)
    return mask


@kernel
def _within_ranges(luma: Bytes, size: int, low: Bytes, high: Bytes, mask: Bytes) -> None:
    height, width = luma.shape
    least, most = np.empty(width, np.uint8), np.empty(width, np.uint8)
    for row in range(height):
        if row % size == 0:
            for cell in range(low.shape[1]):
                for column in range(cell * size, min((cell + 1) * size, width)):
                    least[column], most[column] = low[row // size, cell], high[row // size, cell]
        values, kept = luma[row], mask[row]
        for column in range(width):
            kept[column] = 255 * (
                (values[column] >= least[column]) & (values[column] <= most[column])
            )
