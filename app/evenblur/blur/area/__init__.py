"""The field of view and the valid area of a frame, found from its luma and opacity alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.blur.area.cells import cell_ranges, cell_size, grid_shape
from evenblur.blur.area.comb import is_combed, suppress_comb
from evenblur.blur.area.layout import (
    COVERED,
    FINE_PIXELS,
    OPAQUE,
    PIXELS,
    Layout,
    LayoutNetwork,
    find_layout,
)
from evenblur.lazy import lazy
from evenblur.media.frame import Frame

FRINGE = np.ones((3, 3), np.uint8)  # the pixels next to anything excluded share its edge

Window = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Area:
    """Where a frame may be measured. With no `layout`, that is everywhere."""

    luma: Bytes  # the plane to measure
    layout: Layout | None = None
    combed: bool = False  # the frame's odd rows were left out of `luma`
    opacity: Bytes | None = None
    look_closer: Callable[[], Layout] | None = None  # finds the layout again, on a larger copy

    @property
    def whole(self) -> bool:
        return self.layout is None

    @lazy
    def window(self) -> Window:
        """The box around the field of view."""
        left, top, right, bottom = self.layout.box if self.layout else (0, 0, 1, 1)
        height, width = self.luma.shape
        rows = slice(int(top * height), math.ceil(bottom * height))
        return rows, slice(int(left * width), math.ceil(right * width))

    @lazy
    def cell(self) -> int:
        """The side, in pixels, of the squares of `clean`: 8 times a power of two."""
        return cell_size(self.luma.shape)

    @lazy
    def clean(self) -> Bytes:
        """255 for each square that is valid and clear of any excluded edge, else 0."""
        shape = grid_shape(self.luma.shape, self.cell)
        if self.layout is None:
            return np.full(shape, 255, np.uint8)
        clean = cv2.inRange(self.layout.hidden, 0, COVERED // 4)
        clean &= cv2.inRange(self.layout.unreadable, 0, COVERED)
        steps = self.cell * np.divide(clean.shape, self.luma.shape)
        clean = cv2.erode(clean, np.ones([2 * math.ceil(step / 2) + 1 for step in steps], np.uint8))
        for axis, step in enumerate(steps):
            middles = ((np.arange(shape[axis]) + 0.5) * step).astype(int)
            clean = clean.take(middles, axis, mode="clip")
        return clean

    @lazy
    def contrast(self) -> Bytes:
        """The range of grey levels in each square."""
        return cell_ranges(self.luma)

    @lazy
    def valid_fraction(self) -> float:
        """The valid area's share of the field of view."""
        if self.layout is None:
            return 1.0
        field = cv2.inRange(self.layout.hidden, 0, COVERED)
        return 1 - cv2.mean(self.layout.unreadable, field)[0] / 255 if field.any() else 0.0

    @lazy
    def field(self) -> Bytes:
        """255 inside the field of view, else 0."""
        if self.layout is None:
            return np.full(self.luma.shape, 255, np.uint8)
        hidden = self.layout.hidden
        if self.opacity is None:
            return self._clear_of(hidden)
        # Near transparent pixels, the opacity draws the outline better than the network does.
        opaque = cv2.inRange(self.opacity, OPAQUE, 255)
        inner = cv2.erode(cv2.resize(opaque, hidden.shape[::-1]), None, iterations=3)
        return self._clear_of(hidden & inner) & opaque

    @lazy
    def valid(self) -> Bytes:
        """255 inside the valid area, else 0."""
        if self.layout is None or not self.layout.unreadable.any():
            return self.field
        return self.field & self._clear_of(self.layout.unreadable)

    def blurrable(self) -> Bytes:
        """What may be blurred: `field` less a margin, and letters that only a second look finds."""
        field = self.field if self.opacity is not None else cv2.erode(self.field, FRINGE)
        if self.look_closer is None or not (letters := self.look_closer().letters).any():
            return field
        return field & self._clear_of(cv2.dilate(letters, None))

    def with_luma(self, luma: Bytes) -> "Area":
        """The same area over other pixels, such as a blurred copy."""
        return replace(self, luma=luma)

    def _clear_of(self, covered: Bytes) -> Bytes:
        enlarged = cv2.resize(covered, self.luma.shape[::-1])
        return cv2.erode(cv2.inRange(enlarged, 0, COVERED), FRINGE)


AreaFinder = Callable[[Frame], Area]


def full_area(frame: Frame) -> Area:
    """Every pixel as it is."""
    return Area(frame.luma)


def find_area(frame: Frame, network: LayoutNetwork) -> Area:
    combed = is_combed(frame.luma)
    luma = suppress_comb(frame.luma) if combed else frame.luma
    opacity = frame.opacity if frame.opacity is not None and frame.opacity.min() < OPAQUE else None
    layout = find_layout(luma, opacity, network)
    whole = opacity is None and max(layout.hidden.max(), layout.unreadable.max()) <= COVERED
    closer = partial(find_layout, luma, opacity, network, FINE_PIXELS)
    is_large = luma.size > 2 * PIXELS
    return Area(luma, None if whole else layout, combed, opacity, closer if is_large else None)
