"""Training a texture model on a folder: cross-validation, calibration, and the final fit."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.model_selection import StratifiedGroupKFold

from evenblur.arrays import Array, Labels
from evenblur.errors import DataSetError
from evenblur.progress import say, track
from evenblur.store.library import Library
from evenblur.store.manifest import Draft
from evenblur.store.texture import (
    Calibration,
    ExpertOutputs,
    Experts,
    FeatureRecipe,
    TextureModel,
    TextureRecipe,
)
from evenblur.training.pictures import Picture, find_labelled
from evenblur.training.texture.evaluate import Outcomes, report
from evenblur.training.texture.fit import fit_weights
from evenblur.training.texture.projection import CHUNK
from evenblur.training.texture.table import BLUR_LEVELS, Table, survey, tabulate

FOLDS = 5
HELD_ACCURACY = 0.75  # of the accuracy with no blur; the validated blur ends where it falls below
# The estimate of blur is rough, so its limit is at least this many times the validated blur.
BLUR_MARGIN = 1.4
FAMILIAR_SHARE = 0.99  # of the validated rows pass each limit
TEMPERATURES = (0.01, 10)


def train_texture(
    folder: Path,
    library: Library,
    *,
    descriptor: str,
    profile: str | None,
    augment: bool,
    seed: int,
) -> Draft:
    """Validate, calibrate on what was held out, and then fit to all the pictures."""
    equalization = None if profile is None else library.profile(profile).recipe
    pictures = find_labelled(folder)
    size, colour = survey(pictures)
    recipe = FeatureRecipe(
        descriptor=descriptor, profile=equalization, patch_size=size, colour=colour
    )
    classes, table = tabulate(pictures, recipe, library, augment=augment, seed=seed)

    folds = assign_folds(table, seed)
    held, outputs = cross_validate(table, folds, seed)
    calibration = calibrate(held, outputs)
    plain = ~held.altered
    predictions = calibration.predict(ExpertOutputs(*(column[plain] for column in outputs)))
    outcomes = Outcomes(held.sigmas[plain], held.labels[plain], *predictions)
    figures = report(outcomes, classes, BLUR_LEVELS[-1])
    for name, recall in figures.recall.items():
        if recall is None:
            say(f"Class {name!r} is learnt but not validated: it has only one group or picture.")

    weights, bands = fit_weights(table, len(classes), seed)
    return Draft(
        recipe=TextureRecipe(**dict(recipe), bands=bands, calibration=calibration),
        feature_version=TextureModel.FEATURE_VERSION,
        images=int(table.pictures.max()) + 1,
        classes=classes,
        weights=weights,
        evaluation={
            "split": _split(pictures),
            "folds": len(np.unique(folds)),
            **figures.model_dump(),
        },
    )


def _split(pictures: Sequence[Picture]) -> str:
    grouped = [picture.group is not None for picture in pictures]
    return "by group" if all(grouped) else "by group and image" if any(grouped) else "by image"


def assign_folds(table: Table, seed: int) -> Labels:
    """Each row's fold. Groups stay whole, and each class is spread over the folds."""
    folds = np.zeros(len(table.labels), np.int32)
    if (count := min(FOLDS, len(np.unique(table.groups)))) > 1:
        splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed % 2**32)
        for fold, (_, held) in enumerate(splitter.split(folds, table.labels, table.groups)):
            folds[held] = fold
    return folds


def cross_validate(table: Table, folds: Labels, seed: int) -> tuple[Table, ExpertOutputs]:
    """Predict each fold from the others. Rows whose class is in no other fold are left out."""
    classes = int(table.labels.max()) + 1

    def hold_out(fold: int) -> list[tuple[Array, ExpertOutputs]]:
        known = np.unique(table.labels[folds != fold])
        rows = np.flatnonzero((folds == fold) & np.isin(table.labels, known))
        if len(known) < 2 or not len(rows):
            return []
        experts = Experts(*fit_weights(table.where(folds != fold), classes, seed))
        chunks = np.array_split(rows, math.ceil(len(rows) / CHUNK))
        return [(chunk, experts(table.features[chunk])) for chunk in chunks]

    results = track(map(hold_out, range(FOLDS)), "Validating", FOLDS)
    parts = [part for result in results for part in result]
    if not parts:
        raise DataSetError(
            "There is nothing to validate on: a class needs two groups or more, or two different "
            "pictures outside groups. Add some, or move the pictures up into their class's folder."
        )
    rows, outputs = zip(*parts, strict=True)
    return table.where(np.hstack(rows)), ExpertOutputs(
        *map(np.concatenate, zip(*outputs, strict=True))
    )


def calibrate(table: Table, outputs: ExpertOutputs) -> Calibration:
    right = outputs.scores.argmax(axis=1) == table.labels
    validated = _validated_blur(table, right)
    within = table.sigmas <= validated
    distances = outputs.distances[within & right, table.labels[within & right]]
    usual_blur = np.quantile(outputs.blur[within], FAMILIAR_SHARE)
    return Calibration(
        temperature=_temperature(table.where(within), outputs.scores[within]),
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
    """The most likely temperature, with Platt's softened targets against overconfidence."""
    doubt = 1 / (len(np.unique(table.pictures)) + 2)
    weights, rows = table.balance(), np.arange(len(scores))

    def loss(log_temperature: float) -> float:
        logs = log_softmax(scores / math.exp(log_temperature), axis=1)
        return -weights @ ((1 - doubt) * logs[rows, table.labels] + doubt * logs.mean(axis=1))

    return math.exp(minimize_scalar(loss, bounds=np.log(TEMPERATURES)).x)
