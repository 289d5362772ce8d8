"""Projecting features onto the directions that separate pictures, but not copies of one."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from evenblur.arrays import Array, Floats, Labels
from evenblur.training.texture.table import Table

# This share of each feature's variance is added to the noise. With few rows, some directions look
# free of noise by chance, so it grows with the square of the ratio of features to rows.
LEAST_SHRINKAGE, SHRINKAGE_GROWTH = 1e-4, 0.07
SPECIMEN_NOISE = 0.3  # how far differences between pictures of one class count as noise too
CHUNK = 4096  # rows worked on at once
CONSTANT = 1e-6  # a feature with a smaller deviation carries nothing


class Projection(NamedTuple):
    """`(features - mean) @ axes`, with the most discriminant axis first."""

    mean: Floats
    axes: Floats

    def first(self, count: int) -> "Projection":
        return Projection(self.mean, self.axes[:, :count])

    def __call__(self, features: Floats) -> Floats:
        return (features - self.mean) @ self.axes


def fit_projection(table: Table) -> Projection:
    """Fisher's discriminant with each picture as a class, so a class may form several clusters."""
    weights = table.balance()
    mean, deviation, standard = standardize(table.features, weights)
    by_picture, by_class = _means(standard, table.pictures), _means(standard, table.labels)
    among_copies = scatter(standard - by_picture, weights)
    among_pictures = scatter(by_picture - by_class, weights)
    shrinkage = LEAST_SHRINKAGE + SHRINKAGE_GROWTH * (len(mean) / len(standard)) ** 2
    noise = among_copies + SPECIMEN_NOISE * among_pictures + shrinkage * np.eye(len(mean))
    _, axes = linalg.eigh(among_pictures + scatter(by_class, weights), noise)
    return Projection(mean, (axes[:, ::-1] / deviation[:, None]).astype(np.float32))


def standardize(features: Floats, weights: Array) -> tuple[Floats, Floats, Floats]:
    """The mean, the deviation, and the standardized features."""
    mean = np.einsum("i,ij", weights, features).astype(np.float32)
    centred = features - mean
    deviation = np.sqrt(np.einsum("i,ij,ij->j", weights, centred, centred), dtype=np.float32)
    deviation[deviation < CONSTANT] = 1
    return mean, deviation, centred / deviation


def scatter(rows: Array, weights: Array) -> Array:
    """The weighted sum of each row's outer product with itself.

    It is summed in float64: float32's rounding outweighs the faint directions, which get inverted.
    """
    total = np.zeros((rows.shape[1],) * 2)
    for start in range(0, len(rows), CHUNK):
        chunk = slice(start, start + CHUNK)
        weighted = rows[chunk] * np.sqrt(weights[chunk, None], dtype=np.float64)
        total += weighted.T @ weighted
    return total


def _means(rows: Floats, owners: Labels) -> Floats:
    """For each row, the mean of the rows with its owner."""
    _, places, counts = np.unique(owners, return_inverse=True, return_counts=True)
    sums = np.add.reduceat(rows[np.argsort(places, kind="stable")], np.cumsum(counts) - counts)
    return (sums / counts[:, None]).astype(np.float32)[places]
