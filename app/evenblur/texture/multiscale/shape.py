"""The statistics of luma: how strong each local shape is, what goes with it, and how far."""

import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.kernel import kernel
from evenblur.texture.multiscale.invariants import HARMONICS, INVARIANTS, local_invariants
from evenblur.texture.multiscale.moments import sum_powers, sum_products
from evenblur.texture.multiscale.pyramid import LEVELS, Pyramid

FAINT = 1e-2  # grey levels; keeps the ratios of a flat picture finite
BOX_SIZES = 4  # neighbourhoods of 2, 4, 8 and 16 pixels a side
SIGNED = [1, 3, 6, 8, 12]  # the invariants whose skew tells ridges from valleys
_PAIRS = np.triu_indices(INVARIANTS, 1)


def grain_statistics(pyramid: Pyramid) -> Array:
    """Brightness, and the finest detail, which the pyramid drops and blur takes first."""
    mask = np.empty((0, 0), np.uint8) if pyramid.mask is None else pyramid.mask
    count, *sums = _sum_grain(pyramid.luma, mask)
    grain = (np.array(sums) / max(count, 1) + FAINT) / pyramid.brightness
    return np.log([pyramid.brightness, *grain])


def shape_statistics(pyramid: Pyramid) -> Array:
    powers = np.empty((LEVELS, 3, INVARIANTS))
    products = np.empty((LEVELS, INVARIANTS + 1, INVARIANTS + 1))
    reach = np.empty((LEVELS, BOX_SIZES + 1, 3))
    for level, (plane, weights) in enumerate(zip(pyramid.planes, pyramid.weights, strict=True)):
        # After the invariants come the weights, the energy and the harmonics.
        maps = np.empty((INVARIANTS + 2 + HARMONICS, plane.size), np.float32)
        local_invariants(plane, weights, maps[:INVARIANTS], maps[-HARMONICS:])
        _summarize(maps, weights, powers[level], products[level], reach[level])
    counts = products[:, -1:, -1:]
    powers /= counts
    parts = (
        *_strengths(powers, pyramid.brightness),
        *_correlations(products / counts),
        *_coherence(reach / counts, slope=powers[:, 0, :1] + FAINT),
    )
    return np.concatenate(parts, axis=1).ravel()


def _strengths(powers: Array, brightness: float) -> tuple[Array, ...]:
    """The level's contrast, each invariant's share of it, its sparseness, and its skew."""
    magnitude, root = powers[:, 0] + FAINT, np.sqrt(powers[:, 1]) + FAINT
    contrast = magnitude.mean(axis=1, keepdims=True)
    ratios = contrast / brightness, magnitude / contrast, root / magnitude
    return np.log(np.hstack(ratios)), np.arcsinh(powers[:, 2] / root**3)[:, SIGNED]


def _correlations(products: Array) -> tuple[Array, ...]:
    """The means, spreads and correlations of the invariants at even contrast."""
    means = products[:, -1, :-1]
    covariance = products[:, :-1, :-1] - means[:, :, None] * means[:, None]
    spreads = np.sqrt(np.abs(covariance.diagonal(axis1=1, axis2=2))) + 1e-3
    first, second = _PAIRS
    correlations = covariance[:, first, second] / (spreads[:, first] * spreads[:, second])
    return means, np.log(spreads), correlations


def _coherence(reach: Array, slope: Array) -> tuple[Array, ...]:
    """For each size of box: how striped, how chequered, and how patchy the texture is."""
    patchiness = np.sqrt(np.maximum(reach[:, :-1, 2] - reach[:, -1:, 2], 0))
    return np.sqrt(reach[:, :, 0] / slope), np.sqrt(reach[:, :, 1] / slope), np.sqrt(patchiness)


@kernel
def _sum_grain(luma: Bytes, mask: Bytes) -> tuple[int, int, int, int]:
    """The count, and the summed sizes of first, second and mixed differences."""
    count = steps = bends = twists = 0
    for row in range(luma.shape[0] - 2):
        above, middle, below = luma[row], luma[row + 1], luma[row + 2]
        # Each cast keeps Numba from widening to 64 bits, which would halve the speed.
        row_count = row_steps = row_bends = row_twists = np.int32(0)
        for column in range(luma.shape[1] - 2):
            counted = np.int32(1)
            if len(mask):
                ends = min(mask[row, column + 1], mask[row + 2, column + 1])
                sides = min(mask[row + 1, column], mask[row + 1, column + 2])
                counted = np.int32(min(ends, sides, mask[row + 1, column + 1]) != 0)
            centre = np.int32(middle[column + 1])
            left, right = np.int32(middle[column]), np.int32(middle[column + 2])
            up, down = np.int32(above[column + 1]), np.int32(below[column + 1])
            step = np.int32(abs(np.int32(right - left)) + abs(np.int32(down - up)))
            bend = abs(np.int32(left + right + up + down - 4 * centre))
            twist = abs(np.int32(left + right - up - down))
            row_count = np.int32(row_count + counted)
            row_steps = np.int32(row_steps + counted * step)
            row_bends = np.int32(row_bends + counted * bend)
            row_twists = np.int32(row_twists + counted * twist)
        count, steps = count + int(row_count), steps + int(row_steps)
        bends, twists = bends + int(row_bends), twists + int(row_twists)
    return count, steps, bends, twists


@kernel
def _summarize(maps: Floats, weights: Floats, powers: Array, products: Array, reach: Array) -> None:
    counted = weights.ravel()
    for pixel in range(len(counted)):
        maps[INVARIANTS, pixel] = counted[pixel]
    sum_powers(maps[:INVARIANTS], powers)
    _normalize(maps[:INVARIANTS], counted, maps[INVARIANTS + 1])
    sum_products(maps[: INVARIANTS + 1], products)
    _sum_boxes(maps[INVARIANTS:].reshape((2 + HARMONICS, *weights.shape)), reach)


@kernel
def _normalize(maps: Floats, weights: Floats, energy: Floats) -> None:
    """Even out the contrast of `maps`, and leave each pixel's share of it in `energy`."""
    energy[:] = 0
    for index in range(len(maps)):
        for pixel in range(len(energy)):
            energy[pixel] += maps[index, pixel] * maps[index, pixel]
    total = count = np.float32(0)
    for pixel in range(len(energy)):
        energy[pixel] = np.sqrt(energy[pixel])
        total += energy[pixel]
        count += weights[pixel]
    mean = np.float32(total / count + FAINT)
    for index in range(len(maps)):
        for pixel in range(len(energy)):
            maps[index, pixel] *= np.float32(2) / (energy[pixel] + mean)
    for pixel in range(len(energy)):
        energy[pixel] /= mean


@kernel
def _sum_boxes(maps: Floats, sums: Array) -> None:
    """Pool weights, energy and harmonics in ever larger boxes, in place, and last in one box.

    Each row of `sums` gets the boxes' summed lengths of both harmonics, and their squared energy.
    """
    _, height, width = maps.shape
    for size in range(len(sums)):
        while True:
            _halve(maps, height, width)
            height, width = (height + 1) // 2, (width + 1) // 2
            if size < len(sums) - 1 or height * width == 1:
                break
        striped = chequered = patchy = np.float32(0)
        for row in range(height):
            for column in range(width):
                box = maps[:, row, column]
                patchy += box[1] * box[1] / max(box[0], np.float32(1))
                striped += np.sqrt(box[2] * box[2] + box[3] * box[3])
                chequered += np.sqrt(box[4] * box[4] + box[5] * box[5])
        sums[size, 0], sums[size, 1], sums[size, 2] = striped, chequered, patchy


@kernel
def _halve(maps: Floats, height: int, width: int) -> None:
    """Sum the 2×2 boxes of each map's top left `height` × `width` into its top left quarter."""
    for index in range(len(maps)):
        for row in range((height + 1) // 2):
            upper, out = maps[index, 2 * row], maps[index, row]
            if 2 * row + 1 < height:
                for column in range(width):
                    upper[column] += maps[index, 2 * row + 1, column]
            for column in range(width // 2):
                out[column] = upper[2 * column] + upper[2 * column + 1]
            if width % 2:
                out[width // 2] = upper[width - 1]
