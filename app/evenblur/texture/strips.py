"""Walking a picture in strips, so that a descriptor's working memory stays small and in cache."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.errors import TooSmallError

STRIP_PIXELS = 1 << 16
STRIP_STEP = 32  # rows; a strip's height is a multiple, so that boxes never straddle two strips


def strips(luma: Bytes, mask: Bytes | None, reach: int) -> Iterator[tuple[Floats, Bytes | None]]:
    """Strips with a margin of `reach` pixels, and which of the pixels inside the margin count.

    A pixel counts where everything within `reach` of it lies in the picture and in `mask`.
    None stands for all of them.
    """
    height, width = luma.shape
    side = 2 * reach + 1
    if min(height, width) < side:
        raise TooSmallError(
            f"This descriptor needs {side}×{side} pixels and the picture has {width}×{height}."
            " Send a larger picture."
        )
    rows = STRIP_STEP * max(1, STRIP_PIXELS // (STRIP_STEP * width))
    found = mask is None
    for top in range(0, height - 2 * reach, rows):
        band = slice(top, top + rows + 2 * reach)
        counted = None
        if mask is not None:
            counted = inner(cv2.erode(mask[band], np.ones((side, side), np.uint8)), reach)
            if not counted.any():
                continue
            found = True
        yield luma[band].astype(np.float32), counted
    if not found:
        raise TooSmallError(
            f"The part of the picture to describe holds no square of {side}×{side} pixels."
            " Send a picture with more readable texture, or use region=all."
        )


def inner(plane: Array, margin: int) -> Array:
    return plane[margin : plane.shape[0] - margin, margin : plane.shape[1] - margin]


def histogram(codes: Bytes, counted: Bytes | None) -> Array:
    """How often each of the 256 codes occurs."""
    return cv2.calcHist([codes], [0], counted, [256], [0, 256]).ravel().astype(np.float64)


def code_shares(
    encode: Callable[[Floats], Bytes], luma: Bytes, mask: Bytes | None, reach: int
) -> Floats:
    """The share of each code, where `encode` gives one to each pixel inside a strip's margin."""
    counts = np.zeros(256)
    for strip, counted in strips(luma, mask, reach):
        counts += histogram(encode(strip), counted)
    return (counts / counts.sum()).astype(np.float32)
