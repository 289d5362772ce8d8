"""The statistics of colour: its mean, and how it varies at each level, alone and with luma."""

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.texture.multiscale.moments import sum_powers, sum_products
from evenblur.texture.multiscale.pyramid import BLACK_LEVEL, LEVELS, Pyramid

SURROUND_SIGMA = 1.5  # pixels of a level
FAINT = 1e-3  # a change of 0.1% in a ratio of channels
STATISTICS = 2 + 7 * (LEVELS + 1)

_LOGS = np.log(np.arange(256, dtype=np.float32) + 2 * BLACK_LEVEL)
_TAPS = cv2.getGaussianKernel(9, SURROUND_SIGMA, cv2.CV_32F)


def colour_statistics(rgb: Bytes | None, pyramid: Pyramid) -> Array:
    """Colour is the log of red and of blue over green, which shading leaves alone."""
    if rgb is None:
        return np.zeros(STATISTICS)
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
    spreads = np.sqrt(powers[:, 1]) + FAINT
    correlations = products / (spreads[:, :, None] * spreads[:, None])
    parts = (
        np.log(spreads[:, 1:] / FAINT),
        np.arcsinh(powers[:, 2] / spreads**3)[:, 1:],
        correlations[:, [0, 0, 1], [1, 2, 2]],
    )
    return np.concatenate([means, np.hstack(parts).ravel()])


def _detail(plane: Floats) -> Floats:
    return plane - cv2.sepFilter2D(plane, -1, _TAPS, _TAPS)
