"""Turning a stored picture upright."""

import cv2
import numpy as np

from evenblur.arrays import Array

UPRIGHT = 1
ORIENTATION_TAG = 274

# For each EXIF orientation: whether to swap the axes, and then OpenCV's code for the flip.
_TURNS = {
    2: (False, 1),
    3: (False, -1),
    4: (False, 0),
    5: (True, None),
    6: (True, 1),
    7: (True, -1),
    8: (True, 0),
}
# The orientation for the signs of a, b, c and d, where a matrix takes (x, y) to (ax + cy, bx + dy).
_MATRICES: dict[tuple[int, ...], int] = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}


def upright(pixels: Array, orientation: int) -> Array:
    """A C-contiguous array as it is meant to be seen. An unknown orientation counts as none."""
    swap, flip = _TURNS.get(orientation, (False, None))
    # Writable too, or Numba would compile each kernel a second time.
    pixels = np.require(pixels, requirements=["C", "W", "A"])
    if swap:
        pixels = cv2.transpose(pixels)
    return pixels if flip is None else cv2.flip(pixels, flip)


def upright_size(width: int, height: int, orientation: int) -> tuple[int, int]:
    swap, _ = _TURNS.get(orientation, (False, None))
    return (height, width) if swap else (width, height)


def matrix_orientation(matrix: bytes) -> int:
    """From a video's display matrix, of nine 32-bit numbers. It may mirror as well as turn."""
    corner = np.frombuffer(matrix, np.int32).reshape(3, 3)[:2, :2]
    return _MATRICES.get(tuple(np.sign(corner).flat), UPRIGHT)


def exif_orientation(exif: bytes | None) -> int:
    """Broken metadata is common, and viewers then show the picture as it is stored."""
    if not exif:
        return UPRIGHT
    from PIL.Image import Exif

    tags = Exif()
    try:
        tags.load(exif)
        return int(tags.get(ORIENTATION_TAG, UPRIGHT))
    except MemoryError:
        raise
    except Exception:
        return UPRIGHT
