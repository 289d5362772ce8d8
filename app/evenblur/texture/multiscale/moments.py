"""Summing up maps, each a row of pixels that is 0 where they don't count."""

import numpy as np

from evenblur.arrays import Array, Floats
from evenblur.kernel import kernel


@kernel
def sum_powers(maps: Floats, sums: Array) -> None:
    """For each map, into a column of `sums`: the sums of its magnitudes, squares and cubes."""
    for index in range(len(maps)):
        magnitudes = squares = cubes = np.float32(0)
        for pixel in range(maps.shape[1]):
            value = maps[index, pixel]
            magnitudes += abs(value)
            squares += value * value
            cubes += value * value * value
        sums[0, index], sums[1, index], sums[2, index] = magnitudes, squares, cubes


@kernel
def sum_products(maps: Floats, sums: Array) -> None:
    """The sum of the product of each pair of maps. BLAS is slower on so few and so long rows."""
    for first in range(len(maps)):
        for second in range(first + 1):
            total = np.float32(0)
            for pixel in range(maps.shape[1]):
                total += maps[first, pixel] * maps[second, pixel]
            sums[first, second] = sums[second, first] = total
