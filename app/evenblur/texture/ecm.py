"""The edge co-occurrence matrix (Rautkorpi and Iivarinen, 2004)."""

import cv2
import numpy as np

from evenblur.arrays import Bytes, Floats
from evenblur.kernel import kernel
from evenblur.media.frame import Frame
from evenblur.texture.strips import histogram, strips

DIRECTIONS = 8
THRESHOLD = 0.25  # of the picture's strongest response


def ecm(frame: Frame, mask: Bytes | None = None) -> Floats:
    """How often an edge of each direction has one of each direction at (1, 1) from it: 64 shares.

    Directions are those of the eight Sobel compass filters, anticlockwise from "brighter to the
    right". A picture with no such pair gives zeros.
    """
    strongest = max(
        cv2.minMaxLoc(_edges(strip)[0][1:-1, 1:-1], counted)[1]
        for strip, counted in strips(frame.luma, mask, reach=2)
    )
    counts = np.zeros(DIRECTIONS**2)
    for strip, counted in strips(frame.luma, mask, reach=2):
        strength, direction = _edges(strip)
        edge = (strength > THRESHOLD * strongest).view(np.uint8)
        paired = edge[1:-1, 1:-1] & edge[2:, 2:]
        codes = direction[1:-1, 1:-1] * DIRECTIONS + direction[2:, 2:]
        counts += histogram(codes, paired if counted is None else paired * counted)[: DIRECTIONS**2]
    return (counts / max(counts.sum(), 1)).astype(np.float32)


def _edges(strip: Floats) -> tuple[Floats, Bytes]:
    strength = np.empty((strip.shape[0] - 2, strip.shape[1] - 2), np.float32)
    direction = np.empty(strength.shape, np.uint8)
    _strongest_filter(strip, strength, direction)
    return strength, direction


@kernel
def _strongest_filter(strip: Floats, strength: Floats, direction: Bytes) -> None:
    for row in range(strength.shape[0]):
        above, middle, below = strip[row], strip[row + 1], strip[row + 2]
        for column in range(strength.shape[1]):
            east = middle[column + 2] - middle[column]
            north_east = above[column + 2] - below[column]
            north = above[column + 1] - below[column + 1]
            north_west = above[column] - below[column + 2]
            responses = (
                east + east + north_east - north_west,
                north_east + north_east + east + north,
                north + north + north_east + north_west,
                north_west + north_west + north - east,
            )
            best, chosen = np.float32(0), 0
            for index in range(4):
                if abs(responses[index]) > best:
                    best = abs(responses[index])
                    chosen = index if responses[index] > 0 else index + 4
            strength[row, column], direction[row, column] = best, chosen
