"""Cross-validation, and the calibration that is drawn from it."""

import math

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from evenblur.arrays import Array, Labels
from evenblur.errors import DataSetError
from evenblur.progress import track
from evenblur.store.texture import Calibration, Reader, Readings
from evenblur.training.texture.fit import fit_weights
from evenblur.training.texture.projection import CHUNK
from evenblur.training.texture.table import BLUR_LEVELS, Table

FOLDS = 5
HELD_ACCURACY = 0.75  # of the accuracy with no blur; the validated blur ends where it falls below
# The estimate of blur is rough, so its limit is at least this many times the validated blur.
BLUR_MARGIN = 1.4
FAMILIAR_SHARE = 0.99  # of the validated rows pass each limit
TEMPERATURES = (0.01, 10)


def assign_folds(table: Table, seed: int) -> Labels:
    """Each row's fold. Groups stay whole, and each goes where its classes are scarcest."""
    originals = np.unique(table.pictures, return_index=True)[1]
    counts = np.zeros((table.groups.max() + 1, table.labels.max() + 1))
    np.add.at(counts, (table.groups[originals], table.labels[originals]), 1)
    shares = counts / counts.sum(axis=0)
    filled = np.zeros((FOLDS, counts.shape[1]))
    folds = np.empty(len(counts), np.int32)
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    for group in shuffled[np.argsort(-shares[shuffled].sum(axis=1), kind="stable")]:
        folds[group] = np.lexsort([filled.sum(axis=1), filled @ shares[group]])[0]
        filled[folds[group]] += shares[group]
    return folds[table.groups]


def cross_validate(table: Table, folds: Labels, seed: int) -> tuple[Table, Readings]:
    """The rows whose class is also in another fold, as read by weights that never saw theirs."""
    classes = int(table.labels.max()) + 1

    def hold_out(fold: int) -> list[tuple[Array, Readings]]:
        known = np.unique(table.labels[folds != fold])
        rows = np.flatnonzero((folds == fold) & np.isin(table.labels, known))
        if len(known) < 2 or not len(rows):
            return []
        read = Reader(*fit_weights(table.where(folds != fold), classes, seed))
        chunks = np.array_split(rows, math.ceil(len(rows) / CHUNK))
        return [(chunk, read(table.features[chunk])) for chunk in chunks]

    results = track(map(hold_out, range(FOLDS)), "Validating", FOLDS)
    parts = [part for result in results for part in result]
    if not parts:
        raise DataSetError(
            "There is nothing to validate on: a class needs two groups or more, or two different "
            "pictures outside groups. Add some, or move the pictures up into their class's folder."
        )
    rows, readings = zip(*parts, strict=True)
    return table.where(np.hstack(rows)), Readings(*map(np.concatenate, zip(*readings, strict=True)))


def calibrate(table: Table, readings: Readings) -> Calibration:
    right = readings.scores.argmax(axis=1) == table.labels
    validated = _validated_blur(table, right)
    within = table.sigmas <= validated
    distances = readings.distances[within & right, table.labels[within & right]]
    usual_blur = np.quantile(readings.blur[within], FAMILIAR_SHARE)
    return Calibration(
        temperature=_temperature(table.where(within), readings.scores[within]),
        validated_blur=validated,
        blur_limit=max(BLUR_MARGIN * validated + BLUR_LEVELS[1] / 2, usual_blur),
        distance_limit=np.quantile(distances, FAMILIAR_SHARE) if len(distances) else 1,
    )


def _validated_blur(table: Table, right: Array) -> float:
    sharp, *accuracies = (
        right[(table.sigmas == sigma) & ~table.altered].mean() for sigma in BLUR_LEVELS
    )
    held = np.logical_and.accumulate(np.array(accuracies) >= HELD_ACCURACY * sharp)
    return BLUR_LEVELS[held.sum()]


def _temperature(table: Table, scores: Array) -> float:
    """The likeliest, with Platt's softened targets: n right answers don't prove certainty."""
    doubt = 1 / (len(np.unique(table.pictures)) + 2)
    weights, rows = table.balance(), np.arange(len(scores))

    def loss(log_temperature: float) -> float:
        logs = log_softmax(scores / math.exp(log_temperature), axis=1)
        return -weights @ ((1 - doubt) * logs[rows, table.labels] + doubt * logs.mean(axis=1))

    return math.exp(minimize_scalar(loss, bounds=np.log(TEMPERATURES)).x)
