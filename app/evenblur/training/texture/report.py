"""The figures of a model on labelled pictures, the same for validation and evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from evenblur.arrays import Array, Flags, Labels

CONFIDENCE_BINS = 10


@dataclass(frozen=True)
class Outcomes:
    """One entry for each picture at each level of blur."""

    levels: Array
    truths: Labels
    probabilities: Array
    unfamiliar: Flags
    too_blurry: Flags


class Level(BaseModel):
    blur: float
    accuracy: float  # the likeliest class is right, refused or not
    right: float  # labelled, and rightly
    wrong: float  # labelled, and wrongly
    unfamiliar: float
    too_blurry: float


class Report(BaseModel):
    """All but `levels` covers the levels that the model is meant to cope with."""

    mean_accuracy: float
    mean_right: float
    calibration_error: float  # the mean gap between confidence and accuracy, over ten bins
    recall: dict[str, float | None]
    levels: list[Level]


def report(outcomes: Outcomes, classes: Sequence[str], last_level: float) -> Report:
    correct = outcomes.probabilities.argmax(axis=1) == outcomes.truths
    labelled = ~(outcomes.unfamiliar | outcomes.too_blurry)
    columns = {
        "accuracy": correct,
        "right": correct & labelled,
        "wrong": ~correct & labelled,
        "unfamiliar": outcomes.unfamiliar,
        "too_blurry": outcomes.too_blurry,
    }
    levels = [
        Level(
            blur=level,
            **{name: _share(flags[outcomes.levels == level]) for name, flags in columns.items()},
        )
        for level in np.unique(outcomes.levels)
    ]
    meant = [level for level in levels if level.blur <= last_level]
    within = outcomes.levels <= last_level
    confidence = outcomes.probabilities.max(axis=1)[within]
    bins = np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    gaps = np.bincount(bins, confidence - correct[within])
    return Report(
        mean_accuracy=_share(np.array([level.accuracy for level in meant])),
        mean_right=_share(np.array([level.right for level in meant])),
        calibration_error=round(np.abs(gaps).sum() / len(bins), 4),
        recall={
            name: _share(correct[within & (outcomes.truths == index)])
            for index, name in enumerate(classes)
        },
        levels=levels,
    )


def _share(values: Array) -> float | None:
    return round(float(values.mean()), 4) if len(values) else None
