"""The sizes at which a picture is looked at."""

import math

import cv2

from evenblur.arrays import Array
from evenblur.defaults import VIEWING_DIAGONAL

Size = tuple[int, int]  # width and height, as OpenCV takes them

NARROWEST_VIEW = 64  # pixels; a strip is not shrunk to less than this across


def viewing_scale(width: int, height: int) -> float:
    """What turns a photo's σ into `blur`: a large one is judged at its viewing size."""
    return min(1.0, VIEWING_DIAGONAL / math.hypot(width, height))


def view_size(width: int, height: int) -> Size:
    """The size at which blur is judged."""
    scale = max(viewing_scale(width, height), NARROWEST_VIEW / min(width, height))
    return round(width * min(scale, 1)), round(height * min(scale, 1))


def size_within(width: int, height: int, pixels: int, step: int) -> Size:
    """About the same shape in about `pixels` at most, with sides that are multiples of `step`."""
    scale = min(1, math.sqrt(pixels / (width * height))) / step
    return max(1, round(width * scale)) * step, max(1, round(height * scale)) * step


def resize(pixels: Array, size: Size) -> Array:
    """Halve while that fits, then interpolate: several times faster than `INTER_AREA`."""
    while (current := pixels.shape[1::-1]) != size:
        half = (current[0] // 2, current[1] // 2)
        pixels = cv2.resize(pixels, half if half[0] >= size[0] and half[1] >= size[1] else size)
    return pixels
