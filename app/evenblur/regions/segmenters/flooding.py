"""Flooding a relief, and merging the basins that are too small or too shallow to matter."""

import numpy as np

from evenblur.arrays import Array, Bytes, Labels
from evenblur.kernel import kernel
from evenblur.regions.segmentation import Segmentation

SMALLEST_SHARE = 1 / 1000  # of the picture, for a region
SMALLEST_AREA = 32  # pixels


def flood(rgb: Bytes, across: Bytes, down: Bytes, depth: int) -> Segmentation:
    """`across` and `down` are the heights of the passes between neighbouring pixels.

    Water rises pass by pass. Two basins that meet become one if the pass has no height, or if
    either is small or lies less than `depth` below it (Andrade, Bertrand and Araújo, 1997).
    """
    height, width = rgb.shape[:2]
    passes = np.zeros((height, width, 2), np.uint8)
    passes[:, :-1, 0], passes[:-1, :, 1] = across, down
    order = np.argsort(passes.ravel(), kind="stable")
    roots = np.arange(height * width, dtype=np.int32)
    areas, floors = np.ones_like(roots), np.full_like(roots, 255)
    smallest = max(SMALLEST_AREA, round(SMALLEST_SHARE * height * width))
    _merge_basins(passes.ravel(), order, width, smallest, depth, roots, areas, floors)
    numbers = np.cumsum(roots == np.arange(len(roots)), dtype=np.int32) - 1
    return Segmentation(rgb, numbers[roots].reshape(height, width), int(numbers[-1]) + 1)


@kernel
def _merge_basins(
    passes: Bytes,
    order: Array,
    width: int,
    smallest: int,
    depth: int,
    roots: Labels,
    areas: Labels,
    floors: Labels,
) -> None:
    for index in order:
        pixel = index >> 1
        neighbour = pixel + (width if index & 1 else 1)
        if neighbour >= len(roots) or (not index & 1 and neighbour % width == 0):
            continue
        first, second, level = _root(roots, pixel), _root(roots, neighbour), passes[index]
        shallow = level == 0 or level - max(floors[first], floors[second]) < depth
        if first != second and (shallow or min(areas[first], areas[second]) < smallest):
            if areas[first] < areas[second]:
                first, second = second, first
            roots[second] = first
            areas[first] += areas[second]
            floors[first] = min(floors[first], floors[second], level)
    for pixel in range(len(roots)):
        roots[pixel] = _root(roots, pixel)


@kernel
def _root(roots: Labels, pixel: int) -> int:
    while roots[pixel] != pixel:
        roots[pixel] = roots[roots[pixel]]
        pixel = roots[pixel]
    return pixel
