"""Local binary patterns: which of eight neighbours on a circle are as bright as the centre."""

from functools import partial

import cv2
import numpy as np

from evenblur.arrays import Bytes, Floats
from evenblur.kernel import kernel
from evenblur.media.frame import Frame
from evenblur.texture.strips import code_shares, inner

RADII = (1, 2)  # pixels
ROOT_TWO = np.float32(2**0.5)
TWO = np.float32(2)

CODES = np.arange(256, dtype=np.uint8)
TRANSITIONS = np.bitwise_count(CODES ^ (CODES << 1 | CODES >> 7))
UNIFORM = TRANSITIONS <= 2


def mrlbp(frame: Frame, mask: Bytes | None = None) -> Floats:
    """Multi-resolution uniform LBP (Ojala, Pietikäinen and Mäenpää, 2002): 118 values.

    For radius 1, then 2: the shares of the 58 uniform codes in rising order, then of all others.
    """
    parts = []
    for radius in RADII:
        shares = code_shares(partial(patterns, radius=radius), frame.luma, mask, radius)
        parts += [shares[UNIFORM], shares[~UNIFORM].sum(keepdims=True)]
    return np.concatenate(parts)


def elbp(frame: Frame, mask: Bytes | None = None) -> Floats:
    """Extended LBP: the shares of the 256 codes of radius 1 on the Sobel gradient's magnitude."""
    return code_shares(_edge_patterns, frame.luma, mask, reach=2)


def _edge_patterns(strip: Floats) -> Bytes:
    across = inner(cv2.Sobel(strip, -1, 1, 0), 1)
    down = inner(cv2.Sobel(strip, -1, 0, 1), 1)
    return patterns(np.sqrt(across * across + down * down), radius=1)


def patterns(plane: Floats, radius: int) -> Bytes:
    """The code of each pixel at least `radius` (1 or 2) from the edge.

    Bit 0 is the neighbour to the right, and the bits go on anticlockwise.
    """
    codes = np.empty(inner(plane, radius).shape, np.uint8)
    _encode(plane, radius, codes)
    return codes


@kernel
def _encode(plane: Floats, radius: int, codes: Bytes) -> None:
    # A diagonal neighbour lies between four pixels: a near one, a far one and two at the sides.
    # Their bilinear weights are scaled to give the sides √2. Weighting differences from the
    # centre keeps a tie an exact tie.
    near, far = (np.float32(0), TWO + ROOT_TWO) if radius == 1 else (TWO, np.float32(1))
    for row in range(codes.shape[0]):
        middle, out = plane[row + radius], codes[row]
        above, top = plane[row + 1], plane[row]
        below, bottom = plane[row + 2 * radius - 1], plane[row + 2 * radius]
        for column in range(codes.shape[1]):
            # Unsigned indices spare Numba the test for negative ones, which would stop vectorizing.
            left, here = np.uint64(column), np.uint64(column + radius)
            right = np.uint64(column + 2 * radius)
            in_left, in_right = np.uint64(column + 1), np.uint64(column + 2 * radius - 1)
            centre = middle[here]
            out[column] = (
                np.uint8(middle[right] >= centre)
                | _corner(above, top, in_right, right, centre, near, far) << 1
                | np.uint8(top[here] >= centre) << 2
                | _corner(above, top, in_left, left, centre, near, far) << 3
                | np.uint8(middle[left] >= centre) << 4
                | _corner(below, bottom, in_left, left, centre, near, far) << 5
                | np.uint8(bottom[here] >= centre) << 6
                | _corner(below, bottom, in_right, right, centre, near, far) << 7
            )


@kernel
def _corner(
    near_row: Floats,
    far_row: Floats,
    near_column: np.uint64,
    far_column: np.uint64,
    centre: np.float32,
    near_weight: np.float32,
    far_weight: np.float32,
) -> np.uint8:
    sides = near_row[far_column] + far_row[near_column] - TWO * centre
    ends = near_weight * (near_row[near_column] - centre) + far_weight * (
        far_row[far_column] - centre
    )
    return np.uint8(ROOT_TWO * sides >= -ends)
