"""Fitting a `Taste`: a linear correction to `blur`, on the overview network's summary."""

import math
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from evenblur import defaults
from evenblur.arrays import Array, Flags
from evenblur.errors import DataSetError
from evenblur.store.library import Library
from evenblur.store.manifest import Draft
from evenblur.store.sigma import SigmaModel, Taste
from evenblur.training.verdict.labels import AssessedLabels, assess_labels, find_labels
from evenblur.training.verdict.threshold import Errors

MIN_PICTURES = 10
MOSTLY_SCOPES = 0.85  # of the pictures, for a taste to leave photos as they are
# How far a unit of the summary may move the log-odds, against `BLUR_FREEDOM` for a unit of log
# blur. Validation picks one; at 0 the labels only move the line between keep and retake.
FREEDOMS = (0, 0.5, 1.5)
BLUR_FREEDOM = 8
LEAST_SLOPE = 1  # log-odds for a factor of e in blur; more blur must never make a picture better


def train_verdict(labels: Path, library: Library) -> Draft:
    """The newest default model with a taste, which puts the user's line at the default limit."""
    version = library.entry("sigma", defaults.SIGMA_MODEL).versions[-1]
    base = library.sigma(defaults.SIGMA_MODEL, version)
    labelled = assess_labels(find_labels(labels), base, library.area_finder())
    if len(labelled.found) < MIN_PICTURES:
        raise DataSetError(f"Label at least {MIN_PICTURES} pictures; 40 or more work better.")
    taste, refused = fit_taste(labelled)
    blurry = {"before": labelled.blurs > defaults.MAX_BLUR, "after": refused}
    return Draft(
        recipe=base.recipe.model_copy(update={"taste": taste}),
        feature_version=SigmaModel.FEATURE_VERSION,
        images=len(labelled.found),
        weights=library.weights("sigma", defaults.SIGMA_MODEL),
        evaluation={when: vars(Errors.of(blurry[when], labelled.retake)) for when in blurry},
    )


def fit_taste(labelled: AssessedLabels) -> tuple[Taste, Flags]:
    """The taste, and which pictures it calls blurry under cross-validation."""
    retake, excess = labelled.retake, np.log(labelled.blurs / defaults.MAX_BLUR)
    summaries = np.array([each.summary for each in labelled.found])
    validated = {each: _cross_validate(labelled, excess, summaries, each) for each in FREEDOMS}
    balance = np.where(retake, 1 - retake.mean(), retake.mean())
    freedom = min(
        FREEDOMS, key=lambda each: log_loss(retake, validated[each], sample_weight=balance)
    )
    taste, _ = _fit(excess, summaries, retake, freedom)
    scopes_only = np.mean([each.scope for each in labelled.found]) > MOSTLY_SCOPES
    return taste.model_copy(update={"scopes_only": bool(scopes_only)}), validated[freedom] > 0.5


def _cross_validate(
    labelled: AssessedLabels, excess: Array, summaries: Array, freedom: float
) -> Array:
    """Each picture's probability of a retake, from a fit to the other groups."""
    odds = excess.copy()
    for rest, held in labelled.folds():
        if 0 < labelled.retake[rest].mean() < 1:
            taste, slope = _fit(excess[rest], summaries[rest], labelled.retake[rest], freedom)
            odds[held] = slope * (excess[held] + taste.shift(summaries[held]))
    return (1 + np.tanh(odds / 2)) / 2


def _fit(excess: Array, summaries: Array, retake: Flags, freedom: float) -> tuple[Taste, float]:
    """The taste, and the log-odds of a retake for each factor of e in the blur that it gives."""
    centre = summaries.mean(axis=0)
    gain = freedom / math.sqrt(summaries.var(axis=0).sum() + 1e-9)
    features = np.column_stack([BLUR_FREEDOM * excess, gain * (summaries - centre)])
    fitted = LogisticRegression(class_weight="balanced", max_iter=500).fit(features, retake)
    found = BLUR_FREEDOM * fitted.coef_[0, 0]
    slope = max(found, LEAST_SLOPE)
    weights = gain * fitted.coef_[0, 1:] / slope
    offset = (fitted.intercept_[0] + (found - slope) * excess.mean()) / slope - centre @ weights
    shifts = offset + summaries @ weights
    bounds = {"least": shifts.min(), "most": shifts.max()}
    return Taste(offset=offset, weights=weights.tolist(), scopes_only=False, **bounds), slope
