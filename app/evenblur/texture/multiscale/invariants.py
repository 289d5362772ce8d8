"""What a pixel's neighbourhood looks like, in numbers that rotation leaves alone.

Planes are flattened so that the loops are long and vectorize. A weight of 0 blanks the pixels
that don't count, among them the margin, where a row's neighbours wrap round.
"""

import cv2
import numpy as np

from evenblur.arrays import Floats
from evenblur.kernel import kernel

COARSE_SIGMA = 1.1  # pixels of a level; makes the coarse scale about twice the fine one
SURROUND_SIGMA = 2.5  # pixels of a level
# For the fine scale, then the coarse: slope, Laplacian, saddle, bend along the slope, twist across
# it. Then how well the two scales' slopes and saddles agree, and centre less surround.
INVARIANTS = 13
# The slope's direction, doubled and quadrupled, as cosine and sine times its steepness.
HARMONICS = 4

TINY = np.float32(1e-12)
# Numba would widen a sum with a plain number to float64.
HALF, TWO, FOUR, TWENTY = np.float32(0.5), np.float32(2), np.float32(4), np.float32(20)
TWELFTH = np.float32(1 / 12)
_COARSE_TAPS = cv2.getGaussianKernel(7, COARSE_SIGMA, cv2.CV_32F)
_SURROUND_TAPS = cv2.getGaussianKernel(13, SURROUND_SIGMA, cv2.CV_32F)


def local_invariants(fine: Floats, weights: Floats, maps: Floats, harmonics: Floats) -> None:
    """Fill `maps` (INVARIANTS, pixels) and `harmonics` (HARMONICS, pixels) for one level."""
    coarse = cv2.sepFilter2D(fine, -1, _COARSE_TAPS, _COARSE_TAPS)
    surround = cv2.sepFilter2D(coarse, -1, _SURROUND_TAPS, _SURROUND_TAPS)
    jets = np.empty((2, 5, fine.size), np.float32)
    planes = fine.ravel(), coarse.ravel(), surround.ravel(), weights.ravel()
    _fill(*planes, fine.shape[1], jets, maps, harmonics)


@kernel
def _fill(
    fine: Floats,
    coarse: Floats,
    surround: Floats,
    weights: Floats,
    width: int,
    jets: Floats,
    maps: Floats,
    harmonics: Floats,
) -> None:
    _differentiate(fine, weights, width, np.float32(1), jets[0])
    _differentiate(coarse, weights, width, TWO, jets[1])
    _turn_to_slope(jets[0], maps[:5])
    _turn_to_slope(jets[1], maps[5:10])
    _agree(jets[0, :2], jets[1, :2], maps[0], maps[5], maps[10])
    _agree(jets[0, 3:], jets[1, 3:], maps[2], maps[7], maps[11])
    for pixel in range(len(weights)):
        maps[12, pixel] = (coarse[pixel] - surround[pixel]) * weights[pixel]
    for pixel in range(len(weights)):
        across, down, slope = jets[0, 0, pixel], jets[0, 1, pixel], maps[0, pixel]
        cosine, sine = _doubled(across, down)
        harmonics[0, pixel], harmonics[1, pixel] = slope * cosine, slope * sine
        harmonics[2, pixel] = slope * (cosine * cosine - sine * sine)
        harmonics[3, pixel] = slope * TWO * cosine * sine


@kernel
def _differentiate(
    plane: Floats, weights: Floats, width: int, scale: np.float32, jet: Floats
) -> None:
    """The two first derivatives, the Laplacian, and the Hessian's straight and diagonal saddle."""
    first, last = width + 1, len(plane) - width - 1
    jet[:, :first] = 0
    jet[:, last:] = 0
    above, middle, below, counted = plane, plane[width:], plane[2 * width :], weights[first:]
    across, down, laplacian = jet[0, first:], jet[1, first:], jet[2, first:]
    straight, diagonal = jet[3, first:], jet[4, first:]
    for pixel in range(last - first):
        once = scale * counted[pixel] * TWELFTH
        rising, falling = above[pixel + 2] - below[pixel], below[pixel + 2] - above[pixel]
        across[pixel] = once * (FOUR * (middle[pixel + 2] - middle[pixel]) + falling + rising)
        down[pixel] = once * (FOUR * (below[pixel + 1] - above[pixel + 1]) + falling - rising)
    for pixel in range(last - first):
        twice = scale * scale * counted[pixel]
        sides, ends = middle[pixel] + middle[pixel + 2], above[pixel + 1] + below[pixel + 1]
        rising, falling = above[pixel + 2] + below[pixel], below[pixel + 2] + above[pixel]
        around = FOUR * (sides + ends) + rising + falling
        laplacian[pixel] = twice * TWELFTH * (around - TWENTY * middle[pixel + 1])
        straight[pixel] = twice * HALF * (sides - ends)
        diagonal[pixel] = twice * HALF * HALF * (falling - rising)


@kernel
def _turn_to_slope(jet: Floats, maps: Floats) -> None:
    for pixel in range(jet.shape[1]):
        maps[0, pixel] = np.sqrt(jet[0, pixel] * jet[0, pixel] + jet[1, pixel] * jet[1, pixel])
    for pixel in range(jet.shape[1]):
        maps[1, pixel] = jet[2, pixel]
    for pixel in range(jet.shape[1]):
        cosine, sine = _doubled(jet[0, pixel], jet[1, pixel])
        straight, diagonal = jet[3, pixel], jet[4, pixel]
        maps[2, pixel] = np.sqrt(straight * straight + diagonal * diagonal)
        maps[3, pixel] = straight * cosine + diagonal * sine
        maps[4, pixel] = abs(diagonal * cosine - straight * sine)


@kernel
def _doubled(across: np.float32, down: np.float32) -> tuple[np.float32, np.float32]:
    """The cosine and sine of twice a vector's angle."""
    inverse = np.float32(1) / (across * across + down * down + TINY)
    return (across * across - down * down) * inverse, TWO * across * down * inverse


@kernel
def _agree(
    fine: Floats, coarse: Floats, fine_length: Floats, coarse_length: Floats, out: Floats
) -> None:
    """The cosine between two vectors, times the geometric mean of their lengths."""
    for pixel in range(len(out)):
        product = fine[0, pixel] * coarse[0, pixel] + fine[1, pixel] * coarse[1, pixel]
        out[pixel] = product / np.sqrt(fine_length[pixel] * coarse_length[pixel] + TINY)
