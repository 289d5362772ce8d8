"""The multi-fractal spectrum (Xu, Ji and Fermüller, 2009)."""

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.kernel import kernel
from evenblur.media.frame import Frame
from evenblur.texture.strips import inner, strips

WINDOWS = (1, 3, 5, 7, 9)  # pixels a side, over which a pixel's density is fitted
BOXES = (1, 2, 4, 8)  # pixels a side, over which a level set's dimension is fitted
LEVELS = 25  # odd, so that a flat part lies in the middle of a level and not between two
# The levels cover the densities 2 ± span, for intensity, gradient and Laplacian.
SPANS = (0.2, 0.8, 1.2)
REACH = WINDOWS[-1] // 2 + 1


def mfs(frame: Frame, mask: Bytes | None = None) -> Floats:
    """The box-counting dimension of the pixels at each level of density: 3 × 25 values in 0…2.

    A pixel's density is the power with which a measure (intensity, gradient magnitude, absolute
    Laplacian) grows with the window around it. An empty level has dimension 0.
    """
    boxes = np.zeros((len(SPANS), len(BOXES), LEVELS), np.int64)
    for strip, counted in strips(frame.luma, mask, REACH):
        for measure, span, counts in zip(_measures(strip), SPANS, boxes, strict=True):
            scaled = _excess_density(measure + 1) * np.float32(LEVELS / 2 / span) + LEVELS / 2
            levels = np.uint32(1) << scaled.clip(0, LEVELS - 1).astype(np.uint32)
            if counted is not None:
                levels *= counted != 0
            _count_boxes(levels, counts)
    dimensions = -_slope_weights(BOXES) @ np.log(np.maximum(boxes, 1))
    return dimensions.ravel().astype(np.float32)


def _measures(strip: Floats) -> tuple[Floats, Floats, Floats]:
    gradient = cv2.magnitude(cv2.Sobel(strip, -1, 1, 0), cv2.Sobel(strip, -1, 0, 1))
    return strip, gradient, np.abs(cv2.Laplacian(strip, -1))


def _excess_density(measure: Floats) -> Floats:
    """The slope of the log mean against the log window, which is the density less 2."""
    slope = np.zeros_like(measure)
    for side, weight in zip(WINDOWS, _slope_weights(WINDOWS), strict=True):
        taps = np.full(side, 1 / side, np.float32)
        mean = cv2.sepFilter2D(measure, -1, taps, taps)  # twice as fast as cv2.blur on floats
        cv2.scaleAdd(cv2.log(mean, mean), weight, slope, slope)
    return inner(slope, REACH)


def _slope_weights(sizes: tuple[int, ...]) -> Array:
    """The weights that give the least-squares slope of values against the log of `sizes`."""
    centred = np.log(sizes) - np.log(sizes).mean()
    return centred / (centred @ centred)


def _count_boxes(levels: Array, counts: Array) -> None:
    """`levels` has one bit a level, so a box's levels are the OR of its four quarters."""
    height, width = levels.shape
    levels = np.pad(levels, ((0, -height % BOXES[-1]), (0, -width % BOXES[-1])))
    _count_bits(levels.ravel(), counts[0])
    for row in counts[1:]:
        pairs = levels[::2] | levels[1::2]
        levels = pairs[:, ::2] | pairs[:, 1::2]
        _count_bits(levels.ravel(), row)


@kernel
def _count_bits(words: Array, counts: Array) -> None:
    for bit in range(len(counts)):
        flag, total = np.uint32(1 << bit), np.uint32(0)
        for index in range(len(words)):
            total = np.uint32(total + np.uint32(words[index] & flag != 0))
        counts[bit] += total
