"""The default descriptor: statistics of local shape and colour at three scales.

No value depends on which way is up, and all but one ignore the picture's brightness.
"""

import math
from itertools import pairwise, product

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.errors import TooSmallError
from evenblur.kernel import kernel
from evenblur.media.frame import Frame

MIN_SIDE = 32  # pixels
TILE = 512  # pixels a side; a larger picture is described tile by tile, to bound the memory

LEVELS = 3
COVERED = 0.9  # a level's pixel counts where the mask covers this much of it
BLACK_LEVEL = 4  # grey levels added to a brightness, so that ratios stay bounded in the dark

COLOUR_SURROUND_SIGMA = 1.5  # pixels of a level
FAINT_COLOUR = 1e-3  # a change of 0.1% in a ratio of channels
COLOUR_STATISTICS = 2 + 7 * (LEVELS + 1)

_LOGS = np.log(np.arange(256, dtype=np.float32) + 2 * BLACK_LEVEL)
_COLOUR_TAPS = cv2.getGaussianKernel(9, COLOUR_SURROUND_SIGMA, cv2.CV_32F)

FAINT = 1e-2  # grey levels; keeps the ratios of a flat picture finite
BOX_SIZES = 4  # neighbourhoods of 2, 4, 8 and 16 pixels a side
SIGNED = [1, 3, 6, 8, 12]  # the invariants whose skew tells ridges from valleys

COARSE_SIGMA = 1.1  # pixels of a level; makes the coarse scale about twice the fine one
SURROUND_SIGMA = 2.5  # pixels of a level
# There are five for the fine scale and five for the coarse: the slope, the Laplacian, the size of
# the Hessian's traceless part (the saddle), and that part along and across the gradient. The last
# three are the agreement of the two scales' gradients, that of their saddles, and centre less
# surround.
INVARIANTS = 13
_PAIRS = np.triu_indices(INVARIANTS, 1)
# These are the cosine and sine of twice and four times the gradient's angle, times the slope.
HARMONICS = 4

TINY = np.float32(1e-12)
# Numba would widen a sum with a plain number to float64.
HALF, TWO, FOUR, TWENTY = np.float32(0.5), np.float32(2), np.float32(4), np.float32(20)
TWELFTH = np.float32(1 / 12)
_COARSE_TAPS = cv2.getGaussianKernel(7, COARSE_SIGMA, cv2.CV_32F)
_SURROUND_TAPS = cv2.getGaussianKernel(13, SURROUND_SIGMA, cv2.CV_32F)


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


class Pyramid:
    """A picture at a half, a quarter and an eighth of its size, with nothing from outside its mask.

    `planes` is the luma of each level, less its mean. `weights` is 1 where a pixel counts.
    """

    def __init__(self, luma: Bytes, mask: Bytes | None) -> None:
        self.luma, self.mask = luma, mask
        self.brightness = cv2.mean(luma, mask)[0] + BLACK_LEVEL
        self._cover = None if mask is None else _halvings((mask != 0).astype(np.float32))
        self.planes = self.reduce(luma, self.brightness - BLACK_LEVEL)
        self.weights = [self._weights(level) for level in range(LEVELS)]

    def reduce(self, plane: Array, mean: float) -> list[Floats]:
        """The levels of any full-size plane, less `mean`."""
        centred = np.subtract(plane, mean, dtype=np.float32)
        if self._cover is None:
            return _halvings(centred)
        # Dividing by the cover keeps the zeros outside the mask from darkening its edge.
        levels = _halvings(centred * (self.mask != 0))
        return [level / (cover + 1e-3) for level, cover in zip(levels, self._cover, strict=True)]

    def _weights(self, level: int) -> Floats:
        weights = np.zeros(self.planes[level].shape, np.float32)
        if self._cover is None:
            weights[1:-1, 1:-1] = 1
        else:
            cover = cv2.blur(self._cover[level], (3, 3))[1:-1, 1:-1]
            weights[1:-1, 1:-1] = cover >= COVERED * cover.max()
        return weights


def _halvings(plane: Floats) -> list[Floats]:
    levels = []
    for _ in range(LEVELS):
        plane = cv2.pyrDown(plane)
        levels.append(plane)
    return levels


def colour_statistics(rgb: Bytes | None, pyramid: Pyramid) -> Array:
    """Colour is the log of red and of blue over green, which shading doesn't change."""
    if rgb is None:
        return np.zeros(COLOUR_STATISTICS)
    red, green, blue = (cv2.LUT(channel, _LOGS) for channel in cv2.split(rgb))
    ratios = red - green, blue - green
    means = [cv2.mean(ratio, pyramid.mask)[0] for ratio in ratios]
    levels = list(zip(pyramid.planes, *map(pyramid.reduce, ratios, means), strict=True))
    # Each level's detail, and last the slow changes over the whole picture.
    bands = [*([_detail(plane) for plane in planes] for planes in levels), levels[-1]]
    powers, products = np.empty((2, len(bands), 3, 3))
    for index, weights in enumerate([*pyramid.weights, pyramid.weights[-1]]):
        maps = (np.array(bands[index]) * weights).reshape(3, -1)
        sum_powers(maps, powers[index])
        sum_products(maps, products[index])
        count = cv2.countNonZero(weights)
        powers[index] /= count
        products[index] /= count
    spreads = np.sqrt(powers[:, 1]) + FAINT_COLOUR
    correlations = products / (spreads[:, :, None] * spreads[:, None])
    parts = (
        np.log(spreads[:, 1:] / FAINT_COLOUR),
        np.arcsinh(powers[:, 2] / spreads**3)[:, 1:],
        correlations[:, [0, 0, 1], [1, 2, 2]],
    )
    return np.concatenate([means, np.hstack(parts).ravel()])


def _detail(plane: Floats) -> Floats:
    return plane - cv2.sepFilter2D(plane, -1, _COLOUR_TAPS, _COLOUR_TAPS)


def grain_statistics(pyramid: Pyramid) -> Array:
    """Brightness, and the finest detail, which the pyramid leaves out and blur removes first."""
    mask = np.empty((0, 0), np.uint8) if pyramid.mask is None else pyramid.mask
    count, *sums = _sum_grain(pyramid.luma, mask)
    grain = (np.array(sums) / max(count, 1) + FAINT) / pyramid.brightness
    return np.log([pyramid.brightness, *grain])


def shape_statistics(pyramid: Pyramid) -> Array:
    """For each level: the invariants' strengths, their correlations, and coherence in space."""
    powers = np.empty((LEVELS, 3, INVARIANTS))
    products = np.empty((LEVELS, INVARIANTS + 1, INVARIANTS + 1))
    boxes = np.empty((LEVELS, BOX_SIZES + 1, 3))
    for level, (plane, weights) in enumerate(zip(pyramid.planes, pyramid.weights, strict=True)):
        # After the invariants come the weights, the energy and the harmonics.
        maps = np.empty((INVARIANTS + 2 + HARMONICS, plane.size), np.float32)
        local_invariants(plane, weights, maps[:INVARIANTS], maps[-HARMONICS:])
        _summarize(maps, weights, powers[level], products[level], boxes[level])
    counts = products[:, -1:, -1:]
    powers /= counts
    parts = (
        *_strengths(powers, pyramid.brightness),
        *_correlations(products / counts),
        *_coherence(boxes / counts, slope=powers[:, 0, :1] + FAINT),
    )
    return np.concatenate(parts, axis=1).ravel()


def _strengths(powers: Array, brightness: float) -> tuple[Array, ...]:
    """The level's contrast, each invariant's share of it, its sparseness, and its skew."""
    magnitude, root = powers[:, 0] + FAINT, np.sqrt(powers[:, 1]) + FAINT
    contrast = magnitude.mean(axis=1, keepdims=True)
    ratios = contrast / brightness, magnitude / contrast, root / magnitude
    return np.log(np.hstack(ratios)), np.arcsinh(powers[:, 2] / root**3)[:, SIGNED]


def _correlations(products: Array) -> tuple[Array, ...]:
    """The means, spreads and correlations of the invariants after their contrast is normalized."""
    means = products[:, -1, :-1]
    covariance = products[:, :-1, :-1] - means[:, :, None] * means[:, None]
    spreads = np.sqrt(np.abs(covariance.diagonal(axis1=1, axis2=2))) + 1e-3
    first, second = _PAIRS
    correlations = covariance[:, first, second] / (spreads[:, first] * spreads[:, second])
    return means, np.log(spreads), correlations


def _coherence(boxes: Array, slope: Array) -> tuple[Array, ...]:
    """For each size of box: how striped, how chequered, and how patchy the texture is."""
    patchiness = np.sqrt(np.maximum(boxes[:, :-1, 2] - boxes[:, -1:, 2], 0))
    return np.sqrt(boxes[:, :, 0] / slope), np.sqrt(boxes[:, :, 1] / slope), np.sqrt(patchiness)


@kernel
def _sum_grain(luma: Bytes, mask: Bytes) -> tuple[int, int, int, int]:
    """The count, and the summed sizes of first, second and mixed differences."""
    count = steps = laplacians = saddles = 0
    for row in range(luma.shape[0] - 2):
        above, middle, below = luma[row], luma[row + 1], luma[row + 2]
        # Each cast keeps Numba from widening to 64 bits, which would halve the speed.
        row_count = row_steps = row_laplacians = row_saddles = np.int32(0)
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
            laplacian = abs(np.int32(left + right + up + down - 4 * centre))
            saddle = abs(np.int32(left + right - up - down))
            row_count = np.int32(row_count + counted)
            row_steps = np.int32(row_steps + counted * step)
            row_laplacians = np.int32(row_laplacians + counted * laplacian)
            row_saddles = np.int32(row_saddles + counted * saddle)
        count, steps = count + int(row_count), steps + int(row_steps)
        laplacians, saddles = laplacians + int(row_laplacians), saddles + int(row_saddles)
    return count, steps, laplacians, saddles


@kernel
def _summarize(maps: Floats, weights: Floats, powers: Array, products: Array, boxes: Array) -> None:
    counted = weights.ravel()
    for pixel in range(len(counted)):
        maps[INVARIANTS, pixel] = counted[pixel]
    sum_powers(maps[:INVARIANTS], powers)
    _normalize(maps[:INVARIANTS], counted, maps[INVARIANTS + 1])
    sum_products(maps[: INVARIANTS + 1], products)
    _sum_boxes(maps[INVARIANTS:].reshape((2 + HARMONICS, *weights.shape)), boxes)


@kernel
def _normalize(maps: Floats, weights: Floats, energy: Floats) -> None:
    """Normalize the contrast of `maps`, and leave each pixel's share of it in `energy`."""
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


def local_invariants(fine: Floats, weights: Floats, maps: Floats, harmonics: Floats) -> None:
    """Fill `maps` (INVARIANTS, pixels) and `harmonics` (HARMONICS, pixels) for one level.

    They describe each pixel's neighbourhood in numbers that don't change with rotation. Planes are
    flattened so that the loops are long and vectorize. The pixels that don't count have a weight
    of 0, and so has the margin, where a row's neighbours wrap round.
    """
    coarse = cv2.sepFilter2D(fine, -1, _COARSE_TAPS, _COARSE_TAPS)
    surround = cv2.sepFilter2D(coarse, -1, _SURROUND_TAPS, _SURROUND_TAPS)
    derivatives = np.empty((2, 5, fine.size), np.float32)
    planes = fine.ravel(), coarse.ravel(), surround.ravel(), weights.ravel()
    _fill_invariants(*planes, fine.shape[1], derivatives, maps, harmonics)


@kernel
def _fill_invariants(
    fine: Floats,
    coarse: Floats,
    surround: Floats,
    weights: Floats,
    width: int,
    derivatives: Floats,
    maps: Floats,
    harmonics: Floats,
) -> None:
    _differentiate(fine, weights, width, np.float32(1), derivatives[0])
    _differentiate(coarse, weights, width, TWO, derivatives[1])
    _align_with_gradient(derivatives[0], maps[:5])
    _align_with_gradient(derivatives[1], maps[5:10])
    _agreement(derivatives[0, :2], derivatives[1, :2], maps[0], maps[5], maps[10])
    _agreement(derivatives[0, 3:], derivatives[1, 3:], maps[2], maps[7], maps[11])
    for pixel in range(len(weights)):
        maps[12, pixel] = (coarse[pixel] - surround[pixel]) * weights[pixel]
    for pixel in range(len(weights)):
        across, down, slope = derivatives[0, 0, pixel], derivatives[0, 1, pixel], maps[0, pixel]
        cosine, sine = _double_angle(across, down)
        harmonics[0, pixel], harmonics[1, pixel] = slope * cosine, slope * sine
        harmonics[2, pixel] = slope * (cosine * cosine - sine * sine)
        harmonics[3, pixel] = slope * TWO * cosine * sine


@kernel
def _differentiate(
    plane: Floats, weights: Floats, width: int, scale: np.float32, derivatives: Floats
) -> None:
    """The two first derivatives, the Laplacian, and the Hessian's straight and diagonal saddle."""
    first, last = width + 1, len(plane) - width - 1
    derivatives[:, :first] = 0
    derivatives[:, last:] = 0
    above, middle, below, counted = plane, plane[width:], plane[2 * width :], weights[first:]
    across, down, laplacian = derivatives[0, first:], derivatives[1, first:], derivatives[2, first:]
    straight, diagonal = derivatives[3, first:], derivatives[4, first:]
    for pixel in range(last - first):
        gain = scale * counted[pixel] * TWELFTH
        rising, falling = above[pixel + 2] - below[pixel], below[pixel + 2] - above[pixel]
        across[pixel] = gain * (FOUR * (middle[pixel + 2] - middle[pixel]) + falling + rising)
        down[pixel] = gain * (FOUR * (below[pixel + 1] - above[pixel + 1]) + falling - rising)
    for pixel in range(last - first):
        gain = scale * scale * counted[pixel]
        sides, ends = middle[pixel] + middle[pixel + 2], above[pixel + 1] + below[pixel + 1]
        rising, falling = above[pixel + 2] + below[pixel], below[pixel + 2] + above[pixel]
        around = FOUR * (sides + ends) + rising + falling
        laplacian[pixel] = gain * TWELFTH * (around - TWENTY * middle[pixel + 1])
        straight[pixel] = gain * HALF * (sides - ends)
        diagonal[pixel] = gain * HALF * HALF * (falling - rising)


@kernel
def _align_with_gradient(derivatives: Floats, maps: Floats) -> None:
    for pixel in range(derivatives.shape[1]):
        maps[0, pixel] = np.sqrt(
            derivatives[0, pixel] * derivatives[0, pixel]
            + derivatives[1, pixel] * derivatives[1, pixel]
        )
    for pixel in range(derivatives.shape[1]):
        maps[1, pixel] = derivatives[2, pixel]
    for pixel in range(derivatives.shape[1]):
        cosine, sine = _double_angle(derivatives[0, pixel], derivatives[1, pixel])
        straight, diagonal = derivatives[3, pixel], derivatives[4, pixel]
        maps[2, pixel] = np.sqrt(straight * straight + diagonal * diagonal)
        maps[3, pixel] = straight * cosine + diagonal * sine
        maps[4, pixel] = abs(diagonal * cosine - straight * sine)


@kernel
def _double_angle(across: np.float32, down: np.float32) -> tuple[np.float32, np.float32]:
    """The cosine and sine of twice a vector's angle."""
    inverse = np.float32(1) / (across * across + down * down + TINY)
    return (across * across - down * down) * inverse, TWO * across * down * inverse


@kernel
def _agreement(
    fine: Floats, coarse: Floats, fine_length: Floats, coarse_length: Floats, out: Floats
) -> None:
    """The cosine between two vectors, times the geometric mean of their lengths."""
    for pixel in range(len(out)):
        product = fine[0, pixel] * coarse[0, pixel] + fine[1, pixel] * coarse[1, pixel]
        out[pixel] = product / np.sqrt(fine_length[pixel] * coarse_length[pixel] + TINY)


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
