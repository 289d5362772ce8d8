"""A separable filter that rounds once, and can be confined to the field of view."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.blur.equalizer import fixed_point

FAINT_COVER = 0.05  # share of a neighbourhood in the field, below which a wider one is preferred


def smooth(pixels: Array, taps: Floats) -> Array:
    """Filter with the half kernel `taps`, mirroring at the picture's edges."""
    if fixed_point.suits(pixels, taps):
        return fixed_point.filter_bytes(pixels, taps)
    kernel = np.concatenate([taps[:0:-1], taps])
    return cv2.sepFilter2D(pixels, -1, kernel, kernel)


def smoother(pixels: Array, field: Bytes | None) -> Callable[[Floats], Array]:
    """`smooth`, by any taps, where pixels outside `field` stay and lend nothing to the rest."""
    if field is None:
        return partial(smooth, pixels)
    left, top, width, height = cv2.boundingRect(field)
    box = np.s_[top : top + height, left : left + width]
    extended = _extend(pixels[box], field[box])

    def smooth_field(taps: Floats) -> Array:
        result = pixels.copy()
        cv2.copyTo(smooth(extended, taps), field[box], result[box])
        return result

    return smooth_field


def _extend(pixels: Array, field: Bytes) -> Array:
    """Replace what lies outside the field with the mean of the field's nearest part."""
    sums, cover = (cv2.pyrDown(cv2.pyrDown(each)) for each in (cv2.copyTo(pixels, field), field))
    means = _local_means(sums.astype(np.float32), cover / np.float32(255))
    means = np.rint(means).clip(0, np.iinfo(pixels.dtype).max).astype(pixels.dtype)
    return cv2.copyTo(pixels, field, cv2.resize(means, field.shape[::-1]))


def _local_means(sums: Floats, cover: Floats) -> Floats:
    """`sums / cover`, leaning on ever coarser levels of a pyramid where `cover` is faint."""
    if cover.size == 1:
        return sums / max(cover.item(), 1e-6)
    wider = _local_means(cv2.pyrDown(sums), cv2.pyrDown(cover))
    wider = cv2.pyrUp(wider, dstsize=cover.shape[::-1])
    weights = cover if sums.ndim == 2 else cv2.cvtColor(cover, cv2.COLOR_GRAY2RGB)
    return (sums + FAINT_COVER * wider) / (weights + FAINT_COVER)
