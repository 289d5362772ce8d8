"""Panels: plain upright rectangles drawn over the picture, perhaps with something drawn on them."""

from dataclasses import dataclass

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Flags
from evenblur.blur.area.cells import Cells
from evenblur.blur.area.grid import (
    count,
    darkest,
    grow,
    histogram,
    islands,
    lightest,
    near,
    outline,
)
from evenblur.kernel import brief_kernel

CANDIDATES = 2  # the commonest plain grey levels that are tried, until one has panels
MIN_SHARE, MAX_SHARE = 0.005, 0.3  # of the frame
MIN_SIDE = 4  # cells
DRIFT = 2  # grey levels by which analogue video shades a panel either way
MIN_RIM_SHARE = 0.7  # of a rectangle's outermost cells that have its level; a blob's have less
MIN_STEP = 9  # grey levels across a panel's side
MIN_STRAIGHTNESS = 0.55  # the share of a side that has such a step on one line of pixels
STRETCH = 8  # pixels along a side that are averaged, against noise
MAX_BAR_NOISE = 6  # grey levels by which the pixels of a bar differ from its level
MIN_BAR_STEP = 16  # grey levels between a thin bar and the picture beside it


@dataclass(frozen=True)
class Panel:
    """In pixels."""

    top: int
    bottom: int
    left: int
    right: int


def find_panels(luma: Bytes, cells: Cells, inside: Flags, noise: int) -> list[Panel]:
    """`noise` is the step of a plain cell."""
    tolerance = 1 + min(noise // 12, 2)
    spread = tolerance + DRIFT
    level = inside & (lightest(cells.mean) - darkest(cells.mean) <= tolerance)
    support = np.convolve(histogram(cells.mean, level), [0.8, 0.9, 1, 0.9, 0.8], "same")
    panels = []
    for _ in range(CANDIDATES):
        grey = int(support.argmax())
        if support[grey] < MIN_SHARE * level.size / 2:
            break
        support[max(grey - spread - 2, 0) : grey + spread + 3] = 0
        same = near(cells.mean, grey, spread)
        for rows, columns in _rectangles(grow(same & level) & same, same):
            if panel := _trace(luma, grey, rows, columns, cells.size, noise):
                panels.append(panel)
        if panels:
            break
    return panels


def _rectangles(core: Flags, same: Flags) -> list[tuple[slice, slice]]:
    # Growing joins the parts that a drawing on the panel divides.
    labels, boxes = islands(grow(core))
    found = []
    for label in np.flatnonzero(boxes[:, cv2.CC_STAT_AREA] >= MIN_SHARE * core.size):
        left, top, width, height, _ = boxes[label].tolist()
        box = np.s_[top : top + height, left : left + width]
        part = core[box] & (labels[box] == label)
        rows, columns = _span(part.sum(axis=1), top), _span(part.sum(axis=0), left)
        within = same[rows, columns]
        if min(within.shape) >= MIN_SIDE and MIN_SHARE <= within.size / same.size <= MAX_SHARE:
            rim = outline(within)
            if count(rim) >= MIN_RIM_SHARE * len(rim):
                found.append((rows, columns))
    return found


def _span(counts: Array, start: int) -> slice:
    """The lines that a rectangle fills, ignoring what leaks into tissue of the same level."""
    filled = start + np.flatnonzero(counts >= 0.3 * counts.max())
    return slice(int(filled[0]), int(filled[-1]) + 1)


def _trace(
    luma: Bytes, grey: int, rows: slice, columns: slice, size: int, noise: int
) -> Panel | None:
    """Find the sides of some plain cells to the pixel. A panel has a crisp corner, or is a band."""
    top, bottom, left, right = (
        size * cell for cell in (rows.start + 1, rows.stop - 1, columns.start + 1, columns.stop - 1)
    )
    down, across = luma[:, left:right], luma[top:bottom].T
    outwards = down[:top][::-1], down[bottom:], across[:left][::-1], across[right:]
    sides = [_side(lines[: 3 * size].copy(), grey, max(MIN_STEP, noise // 2)) for lines in outwards]
    level, upright = any(sides[:2]), any(sides[2:])
    spans = right - left + 3 * size > luma.shape[1], bottom - top + 3 * size > len(luma)
    if not ((level and upright) or (level and spans[0]) or (upright and spans[1])):
        return None
    above, below, before, after = (side or size for side in sides)
    return Panel(top - above, bottom + below, left - before, right + after)


@brief_kernel
def _side(lines: Bytes, grey: int, least: int) -> int:
    """How many of the lines, which run outwards, come before a straight step from `grey`; or 0."""
    stretches = lines.shape[1] // STRETCH
    means = np.zeros((len(lines), stretches), np.float32)
    for line in range(len(lines)):
        for stretch in range(stretches):
            total = 0
            for offset in range(STRETCH):
                total += lines[line, stretch * STRETCH + offset]
            means[line, stretch] = total * (1 / STRETCH)
    for line in range(3, len(lines)):
        steps = 0
        for stretch in range(stretches):
            inner, outer = means[line - 3, stretch], means[line, stretch]
            steps += abs(inner - grey) < MIN_STEP and abs(outer - inner) >= least
        if steps >= MIN_STRAIGHTNESS * stretches:
            return line
    return 0


def find_bars(luma: Bytes, size: int) -> list[Panel]:
    """Plain bars along the frame's sides that are too thin for the grid."""
    height, width = luma.shape
    down, across = luma[:, :: width // 64 + 1], luma[:: height // 64 + 1].T
    inwards = down, down[::-1], across, across[::-1]
    top, bottom, left, right = thicknesses = [_bar(lines[: 3 * size].copy()) for lines in inwards]
    bars = (
        Panel(0, top, 0, width),
        Panel(height - bottom, height, 0, width),
        Panel(0, height, 0, left),
        Panel(0, height, width - right, width),
    )
    return [bar for bar, thickness in zip(bars, thicknesses, strict=True) if thickness]


@brief_kernel
def _bar(lines: Bytes) -> int:
    """How many lines in from the edge are plain, if a step follows them."""
    length = lines.shape[1]
    level = 0.0
    for value in lines[0]:
        level += value / length
    thickness = 0
    for depth in range(len(lines)):
        distance = 0.0
        for value in lines[depth]:
            distance += abs(value - level) / length
        if distance > MIN_BAR_STEP:
            return thickness
        if distance < MAX_BAR_NOISE and depth == thickness:
            thickness += 1
        elif depth > thickness:
            break
    return 0
