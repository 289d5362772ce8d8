"""The border: one plain level around a field that is convex but for a notch or two."""

from dataclasses import dataclass

import cv2
import numpy as np

from evenblur.arrays import Bytes, Flags
from evenblur.blur.area.cells import Cells
from evenblur.blur.area.grid import (
    corners,
    count,
    grow,
    has_relief,
    islands,
    near,
    outline,
    share,
    shrink,
)

TOLERANCE = 4  # grey levels by which a border's cells may differ
DARK_LEVEL = 40  # a border up to this grey level is black to the eye
MIN_OUTLINE_SHARE = 0.12  # of the frame's outermost cells, which the border must hold
MIN_FIELD_SHARE = 0.15  # of the frame; anything smaller is an object on a plain ground
MIN_PART_SHARE = 0.2  # of the largest lit part; smaller ones are labels and insets
MAX_INNER_GROUND = 4  # times its own area that the border's level may cover within the field
MIN_EVENNESS = 0.6  # the share of the border's plain cells within one grey level of it
MIN_RIM_STEP = 12  # grey levels between the border and the field just inside it
MIN_LIGHT_RIM_STEP = 20  # likewise for a light border, which a blurred page has too
MIN_TIGHTNESS = 0.65  # the share of the convex hull's outline that has such a step
MIN_ONE_SIDED_TIGHTNESS = 0.9  # where a skyline could pass for a border
MIN_SYMMETRY = 0.88  # the share of the hull that half a turn maps onto itself
MIN_BLANK_SPAN = 0.75  # of the frame's height or width, for a field with nothing in it
MAX_NOTCH_SHARE = 0.25  # of the hull; more than this is darkness within the field
MAX_SHOW_THROUGH = 0.3  # of the hull, where a light ground may show; more makes it a page
RIM_CONTRAST = 40  # grey levels within a cell that holds both border and something else


@dataclass(frozen=True)
class Border:
    level: int
    outside: Flags

    @property
    def is_scope(self) -> bool:
        """Whether it is black and cuts the field's corners, as a letterbox or a mount does not."""
        left, top, width, height = cv2.boundingRect((~self.outside).view(np.uint8))
        cut = count(corners(self.outside[top : top + height, left : left + width]))
        return self.level < DARK_LEVEL and cut >= 2


def find_border(cells: Cells) -> Border | None:
    rim = np.bincount(outline(cells.mean), minlength=256)
    support = np.convolve(rim, [0.9, 1, 0.9], "same")
    for level in dict.fromkeys((int(support[:DARK_LEVEL].argmax()), int(support.argmax()))):
        if support[level] >= MIN_OUTLINE_SHARE * rim.sum():
            outside = _outside(cells, level)
            if outside is not None:
                return Border(level, outside)
    return None


def _outside(cells: Cells, level: int) -> Flags | None:
    dark = level < DARK_LEVEL
    plain = near(cells.mean, level, TOLERANCE)
    if count(corners(plain)) < 2:
        return None
    shows = (cells.low <= min(level + TOLERANCE, 255)) & (cells.high >= max(level - TOLERANCE, 0))
    ground = plain | (shows & (cells.high - cells.low > RIM_CONTRAST)) if dark else plain
    hull = _hull(grow(shrink(~ground)))
    rows, columns = hull.shape
    if count(hull) < MIN_FIELD_SHARE * hull.size or not hull[rows // 2, columns // 2]:
        return None
    if not _frames(hull, cells.mean, level, plain):
        return None
    if not dark:
        return None if share(shows, hull) > MAX_SHOW_THROUGH else ~hull
    labels, boxes = islands(ground | ~hull)
    reaches_edge = np.bincount(outline(labels), minlength=len(boxes)) > 0
    reaches_edge[0] = False
    outside = reaches_edge.take(labels)
    return ~hull if share(outside, hull) > MAX_NOTCH_SHARE else outside


def _frames(hull: Flags, mean: Bytes, level: int, plain: Flags) -> bool:
    """Whether this is a field in a border, and not a subject before a wall or the night."""
    if count(plain & hull) >= MAX_INNER_GROUND * count(~hull):
        return False
    if share(near(mean, level, 1), plain & ~hull) < MIN_EVENNESS:
        return False
    step, core = MIN_RIM_STEP if level < DARK_LEVEL else MIN_LIGHT_RIM_STEP, shrink(hull)
    tightness = share(~near(mean, level, step), core & ~shrink(core))
    if tightness < (MIN_TIGHTNESS if count(~corners(hull)) > 2 else MIN_ONE_SIDED_TIGHTNESS):
        return False
    left, top, width, height = cv2.boundingRect(hull.view(np.uint8))
    field = hull[top : top + height, left : left + width]
    if count(field[::-1, ::-1] & field) < MIN_SYMMETRY * count(field):
        return False
    # A plain shape is an object on a plain ground, unless it fills a black frame as a scope's does.
    fills = max(height / len(hull), width / hull.shape[1]) >= MIN_BLANK_SPAN
    return (fills and level < DARK_LEVEL) or has_relief(mean, shrink(core))


def _hull(lit: Flags) -> Flags:
    hull = np.zeros(lit.shape, np.uint8)
    parts, _ = cv2.findContours(lit.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if parts:
        areas = [cv2.contourArea(part) for part in parts]
        least = MIN_PART_SHARE * max(areas)
        large = [part for part, area in zip(parts, areas, strict=True) if area >= least]
        cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(large)), 1)
    return hull.view(bool)
