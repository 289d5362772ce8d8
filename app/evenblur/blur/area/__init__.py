"""The field of view and the valid area of a frame, found from its luma and opacity alone."""

from dataclasses import dataclass, replace

import numpy as np

from evenblur.arrays import Bytes
from evenblur.blur.area.cells import cell_size, grid_shape, survey
from evenblur.blur.area.comb import is_combed, suppress_comb
from evenblur.blur.area.layout import Layout, find_layout
from evenblur.blur.area.masks import field_mask, valid_mask
from evenblur.defaults import AreaMode
from evenblur.lazy import lazy
from evenblur.media.frame import Frame


@dataclass(frozen=True, eq=False)
class Area:
    """Where a frame may be measured. With no `layout`, that is everywhere."""

    luma: Bytes  # the plane to measure
    layout: Layout | None = None
    combed: bool = False  # the frame's odd rows were left out of `luma`

    @lazy
    def cell(self) -> int:
        """The side, in pixels, of the squares of `clean`: 8 times a power of two."""
        return cell_size(self.luma.shape)

    @lazy
    def clean(self) -> Bytes:
        """255 for each square that is valid and clear of any excluded edge, else 0."""
        if self.layout is None:
            return np.full(grid_shape(self.luma.shape, self.cell), 255, np.uint8)
        return self.layout.clean.view(np.uint8) * np.uint8(255)

    @lazy
    def contrast(self) -> Bytes:
        """The range of grey levels in each square."""
        surveyed = self.layout is not None and self.layout.luma is self.luma
        cells = self.layout.cells if self.layout and surveyed else survey(self.luma)
        return cells.high - cells.low

    @lazy
    def whole(self) -> bool:
        return self.layout is None or bool(self.layout.clean.all())

    @lazy
    def valid_fraction(self) -> float:
        """The valid area's share of the field of view, to the nearest cell."""
        return 1.0 if self.layout is None else self.layout.valid_fraction

    @lazy
    def field(self) -> Bytes:
        """255 inside the field of view, else 0."""
        if self.layout is None or self.whole:
            return np.full(self.luma.shape, 255, np.uint8)
        return field_mask(self.layout)

    @lazy
    def valid(self) -> Bytes:
        """255 inside the valid area, else 0."""
        if self.layout is None or self.whole:
            return self.field
        return valid_mask(self.layout, self.field)

    def with_luma(self, luma: Bytes) -> "Area":
        """The same area over other pixels, such as a blurred copy."""
        return replace(self, luma=luma)


def find_area(frame: Frame, mode: AreaMode = "auto") -> Area:
    if mode == "full":
        return Area(frame.luma)
    combed = is_combed(frame.luma)
    luma = suppress_comb(frame.luma) if combed else frame.luma
    return Area(luma, find_layout(luma, frame.opacity), combed)
