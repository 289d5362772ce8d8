"""The default descriptor: statistics of local shape and colour at three scales.

No value depends on which way is up, and all but one ignore the picture's brightness.
"""

import math
from itertools import pairwise, product

import cv2
import numpy as np

from evenblur.arrays import Bytes, Floats
from evenblur.errors import TooSmallError
from evenblur.media.frame import Frame
from evenblur.texture.multiscale.colour import colour_statistics
from evenblur.texture.multiscale.pyramid import Pyramid
from evenblur.texture.multiscale.shape import grain_statistics, shape_statistics

MIN_SIDE = 32  # pixels
TILE = 512  # pixels a side; a larger picture is described tile by tile, to bound the memory


def multiscale(frame: Frame, mask: Bytes | None = None) -> Floats:
    """484 values: grain, then shape at each level, then colour (zeros for a grey picture)."""
    vectors, counts = [], []
    for window in product(_spans(frame.height), _spans(frame.width)):
        luma = np.ascontiguousarray(frame.luma[window])
        counted = None if mask is None else np.ascontiguousarray(mask[window])
        count = luma.size if counted is None else cv2.countNonZero(counted)
        if min(luma.shape) >= MIN_SIDE and count >= MIN_SIDE**2:
            pyramid = Pyramid(luma, counted)
            colour = colour_statistics(
                frame.rgb[window] if frame.pixels.ndim == 3 else None, pyramid
            )
            vectors.append(
                np.hstack([grain_statistics(pyramid), shape_statistics(pyramid), colour])
            )
            counts.append(count)
    if not vectors:
        raise TooSmallError(
            f"This descriptor needs {MIN_SIDE}×{MIN_SIDE} pixels of readable texture. "
            "Send a larger picture."
        )
    return (np.dot(counts, vectors) / sum(counts)).astype(np.float32)


def _spans(length: int) -> list[slice]:
    count = math.ceil(length / TILE)
    return [
        slice(*ends) for ends in pairwise(length * index // count for index in range(count + 1))
    ]
