"""The outputs of a texture model, each fitted and written as a few ONNX operations.

A classifier gives the scores. The estimated blur and the distances from the classes decide whether
a patch is refused.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from onnx import numpy_helper, parser
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from evenblur.arrays import Array, Floats
from evenblur.training.texture.projection import CHUNK, Projection, scatter, standardize
from evenblur.training.texture.table import Table

_HEADER = '<ir_version: 8, opset_import: ["" : 17]> evenblur (float[rows, length] features)'

KERNEL_AXES = 96
CENTRES = 900
GAMMA = 0.4  # of the Gaussian kernel, on projections whose variances sum to 1
RIDGE = 3e-6
JITTER = 1e-7  # bounds the coefficients, which multiply the rounding of the float32 graph

_KERNEL_RIDGE = """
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

# The paper doesn't give C.
SVM_PENALTY = 0.1
# A score is asinh(this × margin). A few huge margins would spoil the calibration of all the rest.
STRETCH = 3

_SVM = """
    centred = Sub(features, mean)
    stretched = Gemm(centred, coefficients, biases)
    scores = Asinh(stretched)
"""

SPARE_AXES = 14  # beyond one for each class; many more would hide an unfamiliar patch in noise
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


class Subgraph(NamedTuple):
    """One output of a graph that takes `features`, in ONNX's own syntax."""

    output: str
    body: str
    constants: Mapping[str, Array | float]


def graph(*parts: Subgraph) -> bytes:
    """One ONNX model with each part's output. They share no name but `features`."""
    outputs, bodies = ", ".join(part.output for part in parts), "".join(part.body for part in parts)
    model = parser.parse_model(f"{_HEADER} => ({outputs}) {{{bodies}}}")
    model.graph.initializer.extend(
        numpy_helper.from_array(np.asarray(values, np.float32), name)
        for part in parts
        for name, values in part.constants.items()
    )
    return model.SerializeToString()


def fit_kernel_ridge(table: Table, projection: Projection, classes: int, seed: int) -> Subgraph:
    """The default classifier: kernel ridge regression, with a sample of the rows as centres.

    Its scores are near 1 for a row's class and near 0 for the others.
    """
    weights = table.balance()
    projection = projection.first(max(KERNEL_AXES, 2 * classes))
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
        kernel = _gaussian_kernel(points[rows], centres).astype(float)
        gram += scatter(kernel, weights[rows])
        moments += kernel.T @ targets[rows]
        usual += weights[rows] @ kernel
    penalty = RIDGE * _gaussian_kernel(centres, centres) + JITTER * np.eye(count)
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
    return Subgraph("float[rows, classes] scores", _KERNEL_RIDGE, constants)


def _gaussian_kernel(points: Floats, centres: Floats) -> Floats:
    exponents = points @ (2 * centres.T)
    exponents -= (centres**2).sum(axis=1)
    exponents -= (points**2).sum(axis=1, keepdims=True)
    return np.exp(exponents, out=exponents)


def linear_svm() -> Pipeline:
    """A one-against-the-rest linear SVM on standardized features, not yet fitted."""
    return make_pipeline(StandardScaler(), LinearSVC(C=SVM_PENALTY, dual=False, tol=1e-3))


def fit_svm(table: Table, classes: int) -> Subgraph:
    """The paper's classifier. A class that `table` lacks always gets a low score."""
    model = linear_svm().set_params(linearsvc__class_weight="balanced")
    scaler, machine = model.fit(table.features.astype(float), table.labels)
    # With two classes there is one margin, for the second.
    signs = np.array([-1, 1]) if len(machine.classes_) == 2 else 1
    coefficients, biases = np.zeros((machine.n_features_in_, classes)), np.full(classes, -2.0)
    coefficients[:, machine.classes_] = signs * (machine.coef_ / scaler.scale_).T
    biases[machine.classes_] = signs * machine.intercept_
    constants = {
        "mean": scaler.mean_,
        "coefficients": STRETCH * coefficients,
        "biases": STRETCH * biases,
    }
    return Subgraph("float[rows, classes] scores", _SVM, constants)


def fit_blur(table: Table) -> Subgraph:
    """A ridge regression of the blur that was added, by which a patch is too blurry."""
    weights, target = table.balance(), np.log(table.sigmas + BLUR_OFFSET)
    mean, deviation, standard = standardize(table.features, weights)
    usual = weights @ target
    gram = scatter(standard, weights) + BLUR_RIDGE * np.eye(len(mean))
    slopes = (
        np.linalg.solve(gram, np.einsum("i,ij", weights * (target - usual), standard)) / deviation
    )
    constants = {"mean": mean, "slopes": slopes, "usual": usual, "offset": BLUR_OFFSET}
    return Subgraph("float[rows] blur", _BLUR, constants)


def fit_distances(table: Table, heavy: Floats, projection: Projection, classes: int) -> Subgraph:
    """Distances from a Gaussian fitted to each class, and from one fitted to the `heavy` rows.

    A distance is the greater of two. The narrow one, on the first few axes with their covariance,
    finds what falls between the classes. The wide one finds what is unusual in any other way.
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
    return Subgraph("float[rows, clouds] distances", _DISTANCES, constants)


def _fit_clouds(clouds: list[Floats]) -> tuple[Array, Array]:
    """Each cloud's centre and covariance."""
    axes = clouds[0].shape[1]
    centres, covariances = np.zeros((len(clouds), axes)), np.zeros((len(clouds), axes, axes))
    for index, points in enumerate(clouds):
        if len(points):  # a fold may lack a class
            centres[index], covariances[index] = points.mean(axis=0), np.cov(points.T, bias=True)
    shared = POOLING * covariances[:-1].mean(axis=0) + LEAST_VARIANCE * np.eye(axes)
    return centres, (1 - POOLING) * covariances + shared
