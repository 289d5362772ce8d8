"""The paper's classifier."""

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from evenblur.training.texture.graphs import Part
from evenblur.training.texture.table import Table

# The paper doesn't give C.
PENALTY = 0.1
# A score is asinh(this × margin). A few huge margins would spoil the calibration of all the rest.
STRETCH = 3

_BODY = """
    centred = Sub(features, mean)
    stretched = Gemm(centred, coefficients, biases)
    scores = Asinh(stretched)
"""


def linear_svm() -> Pipeline:
    """A one-against-the-rest linear SVM on standardized features, not yet fitted."""
    return make_pipeline(StandardScaler(), LinearSVC(C=PENALTY, dual=False, tol=1e-3))


def fit_svm(table: Table, classes: int) -> Part:
    """Each class's score. A class that `table` lacks gets that of a clear miss."""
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
    return Part("float[rows, classes] scores", _BODY, constants)
