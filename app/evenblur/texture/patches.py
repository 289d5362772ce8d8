"""Cutting a picture into the patches that a model sees, in training as in serving."""

from dataclasses import dataclass
from itertools import compress, product

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.blur.area import Area, Window
from evenblur.media.frame import Frame

SPLIT_RATIO = 1.5  # times the patch size; up to here a picture is one patch
MAX_PATCHES = 16
MIN_COVERAGE = 0.8  # a patch is kept if it has this share of the valid pixels of the best one
GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Patch:
    frame: Frame
    mask: Bytes | None = None  # nonzero where pixels count; None for all


def cut_patches(
    frame: Frame, area: Area, *, size: int, colour: bool, region: Bytes | None = None
) -> list[Patch]:
    """Patches of about `size` pixels a side in the valid area, and in `region` if there is one.

    The valid area only chooses among patches. Within one, glints and shadows count: they are much
    of what foil or wet tissue looks like.
    """
    counted = None if area.whole else area.field
    if region is not None:
        counted = region if counted is None else np.minimum(counted, region)
    pixels = frame.rgb if colour else frame.luma
    return [
        Patch(Frame(np.ascontiguousarray(pixels[window])), _mask(counted, window))
        for window in _windows(frame, size, counted, area)
    ]


def _windows(frame: Frame, size: int, counted: Bytes | None, area: Area) -> list[Window]:
    left, top, width, height = 0, 0, frame.width, frame.height
    if counted is not None and cv2.hasNonZero(counted):
        left, top, width, height = cv2.boundingRect(counted)
    if width * height <= (SPLIT_RATIO * size) ** 2:
        return [np.s_[top : top + height, left : left + width]]
    windows = list(product(_spans(top, height, size), _spans(left, width, size)))
    for mask in counted, None if area.whole else area.valid:
        if mask is not None:
            counts = [cv2.countNonZero(mask[window]) for window in windows]
            windows = list(compress(windows, np.array(counts) >= MIN_COVERAGE * max(counts)))
    # Steps of the golden ratio spread the choice over the grid. Equal steps could stay in a column.
    chosen = np.argsort(np.arange(len(windows)) * GOLDEN_RATIO % 1)[:MAX_PATCHES]
    return [windows[index] for index in chosen]


def _spans(start: int, length: int, size: int) -> list[slice]:
    """As many patches as fit side by side, each in the middle of its share of `length`."""
    size = min(size, length)
    count = max(length // size, 2 if length >= SPLIT_RATIO * size else 1)
    middles = ((index + 0.5) * length / count for index in range(count))
    firsts = (start + min(max(round(middle - size / 2), 0), length - size) for middle in middles)
    return [slice(first, first + size) for first in firsts]


def _mask(counted: Bytes | None, window: Window) -> Bytes | None:
    if counted is None or cv2.countNonZero(mask := counted[window]) == mask.size:
        return None
    return np.ascontiguousarray(mask)
