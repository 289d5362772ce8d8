"""Deciding, cell by cell, what is picture and what is not."""

from dataclasses import dataclass

import numpy as np

from evenblur.arrays import Bytes, Flags
from evenblur.blur.area.border import DARK_LEVEL, Border, find_border
from evenblur.blur.area.cells import Cells, survey
from evenblur.blur.area.grid import (
    corners,
    grow,
    has_relief,
    near,
    outline,
    quantile,
    share,
    shrink,
)
from evenblur.blur.area.marks import BLOWN, Marks, find_marks
from evenblur.blur.area.panels import Panel, find_bars, find_panels

OPAQUE = 128  # the least opacity of a pixel in the field of view
MIN_GRID_SIDE = 6  # cells; a smaller picture has no room for a border or text
RINGING = 3  # pixels beside a bar or a panel that share its edge
MIN_STEP = 18  # grey levels by which a crisp edge exceeds the picture's calm cells
NOISE_MARGIN = 1.5  # the calm cells' step is multiplied by this first
PHOTO_MARGIN = 2.5  # likewise for a mark among a photo's own detail
BUSY_SHARE = 0.025  # of cells with crisp edges that are not marks, in a picture with its own detail
MAX_SPECK_SHARE = 0.1  # of cells; with more, bright specks are the texture of what a scope sees
MAX_MARK_SHARE = 0.25  # of cells; with more, even white ones are
PAPER = 160  # the grey level above which a plain ground is paper
MAX_LABEL_SHARE = 0.12  # of a black picture; more text than this makes it a slide
DARK_SHARE = 0.08  # of the picture's bright level, below which a cell is too dark to read
NEAR_BLACK = 26  # grey levels; recorders paint borders up to this
MIN_UNLIT_SHARE = 0.9  # of the cells; the rest are the rim between its two blacks
UNLIT = 7  # a bright level up to which a picture is not dim but black, with noise
DARK_RANGE = (5, 12)  # grey levels within which that limit stays


@dataclass(frozen=True)
class Layout:
    luma: Bytes
    opacity: Bytes | None
    cells: Cells
    border: Border | None
    panels: list[Panel]  # thin bars along the frame's sides are among them
    marks: Marks
    dark: Flags
    field: Flags
    clean: Flags

    @property
    def valid_fraction(self) -> float:
        """A cell at a glint's rim counts half."""
        glints = self.marks.glints
        lost = share(glints, self.field) + share(glints & (self.cells.mean >= BLOWN), self.field)
        return max(share(~self.dark, self.field) - lost / 2, 0)


def find_layout(luma: Bytes, opacity: Bytes | None) -> Layout:
    cells = survey(luma)
    nothing = np.zeros(cells.mean.shape, bool)
    inside = ~nothing if opacity is None else _opaque_cells(opacity, cells.size)
    if min(inside.shape) < MIN_GRID_SIDE:
        return Layout(
            luma, opacity, cells, None, [], Marks(nothing, nothing), nothing, inside, inside
        )
    border = find_border(cells) if outline(inside).all() else None
    if border is not None:
        inside = inside & ~border.outside
    bars = find_bars(luma, cells.size)
    inner = shrink(inside) & ~_covered(bars, cells)
    calm = quantile(cells.step, inner, 0.25)
    dark = _find_dark(cells, inside, calm)
    overlays = _find_overlays(luma, cells, inside, inner, dark, border, calm)
    if overlays is None:
        # The outline of a black object is detail, like any other in this picture.
        dark = shrink(dark, 5)
        marks = Marks(nothing, nothing)
        return Layout(luma, opacity, cells, border, bars, marks, dark, inside, inner & ~dark)
    panels, marks = overlays
    covered = _covered(panels, cells)
    field = inside & ~covered & ~marks.text
    clean = inner & ~grow(covered | dark | marks.text | marks.glints)
    return Layout(luma, opacity, cells, border, bars + panels, marks, dark, field, clean)


def _find_dark(cells: Cells, inside: Flags, calm: int) -> Flags:
    """The limit follows the picture, so that a dim one stays readable. Thin lines are spared."""
    least, most = DARK_RANGE
    bright = quantile(cells.mean, inside, 0.95)
    if bright < min(calm / NOISE_MARGIN, DARK_LEVEL):
        return inside & (cells.mean < DARK_LEVEL)  # there is more noise than light
    if bright < NEAR_BLACK and _is_unlit(cells.mean, inside):
        return inside
    limit = most if bright <= UNLIT else int(min(max(DARK_SHARE * bright, least), most))
    dark = inside & (cells.mean < limit) & (cells.high < DARK_LEVEL)
    return dark & grow(shrink(dark | ~inside)) if dark.any() else dark


def _is_unlit(mean: Bytes, inside: Flags) -> bool:
    """Whether it holds only two plain blacks: an unlit field, and a border too like it to find."""
    ends = corners(mean)
    border, field = int(np.median(ends)), quantile(mean, inside, 0.5)
    if abs(border - field) <= 2 or np.ptp(ends) > 2 or mean[inside].max() >= NEAR_BLACK:
        return False
    return share(near(mean, border, 1) | near(mean, field, 2), inside) > MIN_UNLIT_SHARE


def _find_overlays(
    luma: Bytes,
    cells: Cells,
    inside: Flags,
    inner: Flags,
    dark: Flags,
    border: Border | None,
    calm: int,
) -> tuple[list[Panel], Marks] | None:
    """None where crisp things are the scene itself: a sharp photo, a texture, a page.

    `calm` is the step of a cell with nothing in it.
    """
    scope = border is not None and border.is_scope
    steep, striking = (
        inner & (cells.step > min(MIN_STEP + int(margin * calm), 255))
        for margin in (NOISE_MARGIN, PHOTO_MARGIN)
    )
    if not scope and share(steep, inner) > BUSY_SHARE + MAX_MARK_SHARE:
        return None
    marks = find_marks(luma, cells, steep, inside, scope=True) if scope else None
    if marks is None or share(steep & marks.glints, inner) > MAX_SPECK_SHARE:
        marks = find_marks(luma, cells, striking, inside, scope=False)
    marked = marks.text | marks.glints
    rest = inner & ~grow(marked)
    if share(steep & marked, inner) > MAX_MARK_SHARE:
        return None
    # Text on a picture that is otherwise black labels a camera that shows nothing.
    labelled = not scope and 0 < share(marks.text, inner) < MAX_LABEL_SHARE
    if labelled and quantile(cells.mean, rest, 0.95) < DARK_LEVEL:
        return [], marks
    if not scope and share(steep & rest, inner) > BUSY_SHARE:
        return None
    panels = find_panels(luma, cells, inside, calm)
    # Marks on a plain ground are the picture, as on a page; but not on a blank field of view.
    if border and border.level < DARK_LEVEL and quantile(cells.mean, inner, 0.5) < PAPER:
        return panels, marks
    if panels or marked.any() or dark.any():
        rest &= ~grow(dark | _covered(panels, cells), 5)
        if not has_relief(cells.mean, rest):
            return None
    return panels, marks


def _opaque_cells(opacity: Bytes, size: int) -> Flags:
    rows, columns = (np.arange(0, side, size) for side in opacity.shape)
    bands = np.stack([opacity[row : row + size].min(axis=0) for row in rows])
    return np.minimum.reduceat(bands, columns, axis=1) >= OPAQUE


def _covered(panels: list[Panel], cells: Cells) -> Flags:
    covered = np.zeros(cells.mean.shape, bool)
    for panel in panels:
        top, left = (max(start - RINGING, 0) // cells.size for start in (panel.top, panel.left))
        bottom, right = (-(-(end + RINGING) // cells.size) for end in (panel.bottom, panel.right))
        covered[top:bottom, left:right] = True
    return covered
