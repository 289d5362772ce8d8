"""Marks: burnt-in text and glints, which are crisp whatever the focus."""

from dataclasses import dataclass

import cv2
import numpy as np

from evenblur.arrays import Bytes, Flags, Labels
from evenblur.blur.area.cells import SAMPLES, Cells
from evenblur.blur.area.grid import darkest, grow, islands, lightest, shrink
from evenblur.kernel import kernel

MIN_RISE = 32  # grey levels by which a mark stands above its surroundings
WHITE = 215  # the grey level from which a mark is bright whatever lies beside it
BLOWN = 245  # a cell of this mean is blown out
MAX_THICKNESS = 5  # cells; what is brighter over a larger square is part of the scene
MAX_EDGE_WIDTH = 3  # pixels over which a glint in a photo rises; a wider one is blurred with it
MAX_GLINT_SHARE = 0.1  # of the frame; a larger blown-out part may be sky or paper
MIN_TEXT_LENGTH = 3  # cells
MAX_TEXT_HEIGHT = 0.3  # of the frame, for a caption or for close lines
MIN_CAPTION_ASPECT = 1.5  # of text in a photo, where a squarer patch of detail is a subject
MIN_TEXT_STEP = 48  # grey levels in each cell, so that text stands apart from the tissue under it
MIN_STROKE_STEP = 30  # grey levels
STROKE_SHARE = 0.35  # of a text's steepest step, which the side of a stroke reaches
MIN_STROKES = 14  # steep pixels in a text's fullest row
MIN_ABRUPTNESS = 0.75  # the share of those that appear, and vanish, within three rows


@dataclass(frozen=True)
class Marks:
    text: Flags
    glints: Flags


def find_marks(luma: Bytes, cells: Cells, steep: Flags, inside: Flags, *, scope: bool) -> Marks:
    """`steep` are the cells with a crisp edge. In a `scope` any bright speck is a glint."""
    # Beside an edge of the scene some cell is bright all over; beside a mark none is.
    base = np.minimum(
        lightest(cells.low), lightest(darkest(cells.high, MAX_THICKNESS), MAX_THICKNESS)
    )
    rise = cv2.subtract(cells.high, base)
    white = cells.high >= WHITE
    blown = inside & (cells.mean >= BLOWN)
    if scope:
        ground = cv2.medianBlur(cells.mean, 5)
        lopsided = cv2.subtract(cells.high, ground) // 2 > cv2.subtract(ground, cells.low)
        specks = steep & (rise >= MIN_RISE) & (white | lopsided)
    else:
        crisp = steep & white & (cells.step >= (cells.high - cells.low) // MAX_EDGE_WIDTH)
        specks = crisp & (rise >= MIN_RISE)
        blown = _crisp_blots(blown, crisp)
    text = _find_text(luma, cells, steep, 0 if scope else MIN_CAPTION_ASPECT)
    return Marks(text, inside & ~text & (specks | (grow(blown) & (cells.high >= BLOWN))))


def _crisp_blots(blown: Flags, crisp: Flags) -> Flags:
    """Blown-out parts that are neither a soft highlight nor the sky."""
    if not blown.any():
        return blown
    labels, boxes = islands(blown)
    edged = np.bincount(labels[blown & grow(crisp)], minlength=len(boxes)) > 0
    return (edged & (boxes[:, cv2.CC_STAT_AREA] <= MAX_GLINT_SHARE * blown.size)).take(labels)


def _find_text(luma: Bytes, cells: Cells, steep: Flags, min_aspect: float) -> Flags:
    """Runs of crisp cells whose strokes stand on a line."""
    joined = shrink(grow(steep & (cells.step >= MIN_TEXT_STEP), 1, 3), 1, 3)
    runs = grow(shrink(joined, 1, MIN_TEXT_LENGTH), 1, MIN_TEXT_LENGTH)
    if not runs.any():
        return runs
    labels, boxes = islands(runs)
    widths, heights = boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT]
    shaped = (widths >= min_aspect * heights) & (heights <= MAX_TEXT_HEIGHT * len(steep))
    steepest = _lettered(luma, cells.step, cells.size, boxes) * shaped
    if not steepest.any():
        return np.zeros_like(runs)
    # Ink is steeper than the picture's own detail that may adjoin it: half the steepest, at least.
    text = cells.step > np.where(steepest, steepest // 2, 255).astype(np.uint8).take(labels)
    # The tops and tails of letters reach into the next cells.
    return text | (grow(text) & steep)


@kernel
def _lettered(luma: Bytes, step: Bytes, size: int, boxes: Labels) -> Bytes:
    """Each box's steepest step if its strokes begin on one row and end on another, else 0."""
    found = np.zeros(len(boxes), np.uint8)
    gap = size // SAMPLES
    for label in range(1, len(boxes)):
        left, top, width, height, _ = boxes[label]
        steepest = 0
        for row in range(top, top + height):
            for column in range(left, left + width):
                steepest = max(steepest, step[row, column])
        least = max(int(STROKE_SHARE * steepest), MIN_STROKE_STEP)
        strokes, most, rise, fall, earlier = 0, 0, 0, 0, (0, 0, 0)
        for row in range(
            max((top - 1) * size, gap), min((top + height + 1) * size, len(luma)), gap
        ):
            columns = slice(left * size, (left + width) * size)
            upright, edges = _count_steps(luma[row, columns], luma[row - gap, columns], gap, least)
            strokes, most = max(strokes, upright), max(most, edges)
            rise, fall = max(rise, edges - earlier[0]), max(fall, earlier[0] - edges)
            earlier = (earlier[1], earlier[2], edges)
        # The baseline counts double: letters differ more at the top.
        if strokes >= MIN_STROKES * gap and rise + 2 * fall >= MIN_ABRUPTNESS * 3 * most:
            found[label] = steepest
    return found


@kernel
def _count_steps(line: Bytes, above: Bytes, gap: int, least: int) -> tuple[int, int]:
    """Count the pixels that differ from the next one, and from that or the one above."""
    ahead = line[gap:]
    # Narrow types let the loop take many pixels at a time.
    upright, edges, limit = np.int16(0), np.int16(0), np.uint8(least)
    for column in range(len(ahead)):
        value = line[column]
        across = np.uint8(max(value, ahead[column]) - min(value, ahead[column])) >= limit
        down = np.uint8(max(value, above[column]) - min(value, above[column])) >= limit
        upright, edges = np.int16(upright + across), np.int16(edges + (across | down))
    return int(upright), int(edges)
