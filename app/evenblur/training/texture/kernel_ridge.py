"""The default classifier: kernel ridge regression on a projection, with a sample as centres."""

import numpy as np

from evenblur.arrays import Floats
from evenblur.training.texture.graphs import Part
from evenblur.training.texture.projection import CHUNK, Projection, scatter
from evenblur.training.texture.table import Table

AXES = 96
CENTRES = 900
GAMMA = 0.4  # of the Gaussian kernel, on projections whose variances sum to 1
RIDGE = 3e-6
JITTER = 1e-7  # bounds the coefficients, which multiply the rounding of the float32 graph

_BODY = """
    centred = Sub(features, mean)
    points = MatMul(centred, axes)
    lengths = ReduceSumSquare<axes = [1]>(points)
    products = MatMul(points, doubled_centres)
    partial = Sub(products, centre_lengths)
    closeness = Sub(partial, lengths)
    likeness = Exp(closeness)
    excess = Sub(likeness, usual)
    scores = Gemm(excess, coefficients, shares)
"""


def fit_kernel_ridge(table: Table, projection: Projection, classes: int, seed: int) -> Part:
    """Scores that are near 1 for a row's class and near 0 for the others."""
    weights = table.balance()
    projection = projection.first(max(AXES, 2 * classes))
    points = projection(table.features)
    scale = np.sqrt(GAMMA / max(weights @ (points**2).sum(axis=1), JITTER), dtype=np.float32)
    points *= scale
    random = np.random.default_rng(seed)
    centres = random.choice(points, min(CENTRES, len(points)), replace=False, p=weights)

    shares = np.bincount(table.labels, weights, classes)
    targets = (np.eye(classes) - shares)[table.labels] * weights[:, None]
    count = len(centres)
    gram, moments, usual = np.zeros((count, count)), np.zeros((count, classes)), np.zeros(count)
    for start in range(0, len(points), CHUNK):
        rows = slice(start, start + CHUNK)
        likeness = _likeness(points[rows], centres).astype(float)
        gram += scatter(likeness, weights[rows])
        moments += likeness.T @ targets[rows]
        usual += weights[rows] @ likeness
    penalty = RIDGE * _likeness(centres, centres) + JITTER * np.eye(count)
    coefficients = np.linalg.solve(gram - np.outer(usual, usual) + penalty, moments)
    constants = {
        "mean": projection.mean,
        "axes": projection.axes * scale,
        "doubled_centres": 2 * centres.T,
        "centre_lengths": (centres**2).sum(axis=1),
        "usual": usual,
        "coefficients": coefficients,
        "shares": shares,
    }
    return Part("float[rows, classes] scores", _BODY, constants)


def _likeness(points: Floats, centres: Floats) -> Floats:
    closeness = points @ (2 * centres.T)
    closeness -= (centres**2).sum(axis=1)
    closeness -= (points**2).sum(axis=1, keepdims=True)
    return np.exp(closeness, out=closeness)
