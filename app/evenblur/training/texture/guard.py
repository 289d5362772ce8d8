"""What a refusal rests on: how blurred a patch is, and how far it lies from each class."""

import numpy as np

from evenblur.arrays import Array, Floats
from evenblur.training.texture.graphs import Part
from evenblur.training.texture.projection import Projection, scatter, standardize
from evenblur.training.texture.table import Table

SPARE_AXES = 14  # beyond one a class; with many more, the noise of the rest drowns a stranger
WIDE_AXES = 96
WIDE_WEIGHT = 0.9  # of the wide distance, against the narrow one on a typical row
POOLING = 0.1  # of a class's covariance comes from all classes
LEAST_VARIANCE = 1e-3  # along an axis, where copies of a picture vary by about 1
BLUR_RIDGE = 0.01
BLUR_OFFSET = 2  # pixels; the features follow log(σ + this) more nearly than σ

_BLUR = """
    centred = Sub(features, mean)
    change = MatMul(centred, slopes)
    logarithm = Add(change, usual)
    raised = Exp(logarithm)
    blur = Sub(raised, offset)
"""
_DISTANCES = """
    cloud_centred = Sub(features, cloud_mean)
    cloud_points = MatMul(cloud_centred, cloud_axes)
    offsets = Sub(cloud_points, cloud_centres)
    whitened = MatMul(offsets, whitenings)
    narrow = ReduceL2<axes = [2], keepdims = 0>(whitened)
    scaled = Mul(offsets, scales)
    wide = ReduceL2<axes = [2], keepdims = 0>(scaled)
    by_cloud = Max(narrow, wide)
    distances = Transpose(by_cloud)
"""


def fit_blur(table: Table) -> Part:
    """A ridge regression of the blur that was added."""
    weights, target = table.balance(), np.log(table.sigmas + BLUR_OFFSET)
    mean, deviation, standard = standardize(table.features, weights)
    usual = weights @ target
    gram = scatter(standard, weights) + BLUR_RIDGE * np.eye(len(mean))
    slopes = (
        np.linalg.solve(gram, np.einsum("i,ij", weights * (target - usual), standard)) / deviation
    )
    constants = {"mean": mean, "slopes": slopes, "usual": usual, "offset": BLUR_OFFSET}
    return Part("float[rows] blur", _BLUR, constants)


def fit_distances(table: Table, heavy: Floats, projection: Projection, classes: int) -> Part:
    """Distances from a Gaussian cloud for each class, and from one for the `heavy` rows.

    A distance is the greater of two. The narrow one, on the first few axes with their covariance,
    finds what falls between the classes. The wide one finds what is odd in any other way.
    """
    projection = projection.first(max(WIDE_AXES, classes + SPARE_AXES))
    points = projection(table.features)
    clouds = [points[table.labels == label] for label in range(classes)]
    centres, covariances = _fit_clouds([*clouds, projection(heavy)])
    wide = points.shape[1]
    narrow = min(classes + SPARE_AXES, wide)
    whitenings = np.zeros((len(centres), wide, narrow))
    whitenings[:, :narrow] = np.linalg.inv(np.linalg.cholesky(covariances[:, :narrow, :narrow])).mT
    scales = WIDE_WEIGHT * np.sqrt(narrow / wide / covariances.diagonal(axis1=1, axis2=2))
    constants = {
        "cloud_mean": projection.mean,
        "cloud_axes": projection.axes,
        "cloud_centres": centres[:, None],
        "whitenings": whitenings,
        "scales": scales[:, None],
    }
    return Part("float[rows, clouds] distances", _DISTANCES, constants)


def _fit_clouds(clouds: list[Floats]) -> tuple[Array, Array]:
    """Each cloud's centre and covariance."""
    axes = clouds[0].shape[1]
    centres, covariances = np.zeros((len(clouds), axes)), np.zeros((len(clouds), axes, axes))
    for index, points in enumerate(clouds):
        if len(points):  # a fold may lack a class
            centres[index], covariances[index] = points.mean(axis=0), np.cov(points.T, bias=True)
    shared = POOLING * covariances[:-1].mean(axis=0) + LEAST_VARIANCE * np.eye(axes)
    return centres, (1 - POOLING) * covariances + shared
