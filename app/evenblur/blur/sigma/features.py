"""The network's input: one row for each tile. Training and serving both come here."""

from dataclasses import dataclass

import numpy as np

from evenblur.arrays import Floats, Labels
from evenblur.blur.sigma import moments as index
from evenblur.blur.sigma.moments import LEVELS, curvatures, tile_moments
from evenblur.blur.sigma.tiles import TILE, View, place_tiles
from evenblur.kernel import brief_kernel

PER_GRADIENT = 6  # features
PER_LEVEL = 3 * PER_GRADIENT + 8
MIN_SHARE = 0.04  # of a tile, which must be clean
FLOOR = 1e-3  # added to an energy, in squared grey levels, before its logarithm
MIN_ISOTROPY = 0.01  # added likewise to the weaker direction's share of an energy


@dataclass(frozen=True)
class Tiles:
    corners: Labels  # top and left, in the view's pixels
    shares: Floats  # how much of each tile is clean
    features: Floats
    crispness: Floats  # high where a tile holds anything both fine and strong
    detail: float  # the most curvature of a tile at a quarter of the size, in squared grey levels


def describe(view: View) -> Tiles:
    corners = place_tiles(view)
    moments = tile_moments(view, corners)
    shares = moments[:, 0, index.SAMPLES] * (index.FIRST_STRIDE / TILE**2)
    kept = shares >= MIN_SHARE
    moments, shares = moments[kept], shares[kept]
    features = np.empty((len(shares), LEVELS * PER_LEVEL), np.float32)
    _features(moments, shares, features)
    crispness = moments[:, 0, index.THIRD + index.FOURTH]
    detail = float(curvatures(moments[:, 2]).max(initial=0))
    return Tiles(corners[kept], shares, features, crispness, detail)


@brief_kernel
def _features(moments: Floats, shares: Floats, features: Floats) -> None:
    for level in range(LEVELS):
        column = level * PER_LEVEL
        for gradient in (index.SLOPE, index.CURVATURE, index.THIRD):
            _describe_gradient(moments[:, level, gradient:], shares, features[:, column:])
            column += PER_GRADIENT
        for tile in range(len(shares)):
            _describe_shapes(moments[tile, level], features[tile, column:])


@brief_kernel
def _describe_gradient(moments: Floats, shares: Floats, features: Floats) -> None:
    """One straight edge gives a tile a direction; only motion gives all tiles the same one."""
    common, weight = 0j, 0.0
    for tile in range(len(shares)):
        common += shares[tile] * _direction(moments[tile])
        weight += shares[tile]
    common /= max(weight, FLOOR)
    for tile in range(len(shares)):
        means, row = moments[tile], features[tile]
        energy, direction = _energy(means), _direction(means)
        row[0] = _log(energy)
        row[1] = _log(1 + MIN_ISOTROPY - _length(direction))
        row[2] = _log((means[index.MAGNITUDE] ** 2 + FLOOR) / energy)
        row[3] = _log((means[index.FOURTH] + FLOOR**2) / energy**2)  # how peaked it is
        row[4] = (direction * common.conjugate()).real
        row[5] = _length(common)


@brief_kernel
def _describe_shapes(means: Floats, row: Floats) -> None:
    curvature = _energy(means[index.CURVATURE :])
    edges = means[index.SLOPE + index.FOURTH] + FLOOR**2
    row[0] = _log((means[index.TWIST] + FLOOR) / curvature)
    row[1] = _log((means[index.GRAIN] + FLOOR) / curvature)
    row[2] = _log(means[index.SAMPLES] + 1)
    row[3] = _direction(means[index.CURVATURE :]).real
    row[4] = _squash(means[index.SKEW] / (curvature * np.sqrt(curvature)))
    row[5] = _log((means[index.EDGE_CURVATURE] + FLOOR**2) / edges)
    row[6] = _log((means[index.EDGE_THIRD] + FLOOR**2) / edges)
    row[7] = _squash(10 * means[index.EDGE_PEAK] / edges)


@brief_kernel
def _energy(gradient: Floats) -> float:
    return gradient[index.XX] + gradient[index.YY] + FLOOR


@brief_kernel
def _direction(gradient: Floats) -> complex:
    """A vector at twice the gradient's angle, of length 1 if nothing crosses it."""
    doubled = complex(gradient[index.XX] - gradient[index.YY], 2 * gradient[index.XY])
    return doubled * (1 / _energy(gradient))


@brief_kernel
def _length(vector: complex) -> float:
    return np.sqrt(vector.real**2 + vector.imag**2)


@brief_kernel
def _log(value: float) -> float:
    return np.log(np.float32(value))  # twice as fast as in double precision


@brief_kernel
def _squash(value: float) -> float:
    """A logarithm that passes through zero: `arcsinh`, which is far slower as a library call."""
    return np.copysign(_log(abs(value) + np.sqrt(value**2 + 1)), value)
