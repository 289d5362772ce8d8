"""Measuring a stored texture model on a folder, through the operation that serves it.

Training reports its validation in the same figures.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from pydantic import BaseModel
from scipy import ndimage

from evenblur.arrays import Array, Flags, Labels
from evenblur.errors import DataSetError
from evenblur.media.frame import Frame
from evenblur.operations.classify import Classification, ClassifyOptions, classify
from evenblur.progress import say
from evenblur.store.library import Library
from evenblur.training.pictures import each_picture, find_labelled
from evenblur.training.simulation import defects
from evenblur.training.texture.table import BLUR_LEVELS, HEAVY_LEVELS

CONFIDENCE_BINS = 10

GOLDEN_ANGLE = 2.39996  # radians from one picture's streak to the next, to cover all directions
SIZES = tuple(range(1, 10))  # pixels a side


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


class Blur(NamedTuple):
    apply: Callable[[Array, Any, int], Array]  # of pixels, a level and the picture's number
    unit: str
    levels: tuple[float, ...]
    heavy_levels: tuple[float, ...] = ()  # where refusing is the right answer


def _median_blur(pixels: Array, side: int) -> Array:
    if side % 2:  # OpenCV is far quicker, but takes no even side
        return cv2.medianBlur(pixels, side)
    return ndimage.median_filter(pixels, side, mode="nearest", axes=(0, 1))


BLURS = {
    "gaussian": Blur(
        lambda pixels, sigma, _: defects.gaussian_blur(pixels, sigma),
        "σ",
        BLUR_LEVELS,
        HEAVY_LEVELS,
    ),
    "mean": Blur(lambda pixels, side, _: cv2.blur(pixels, (side, side)), "side", SIZES),
    "median": Blur(lambda pixels, side, _: _median_blur(pixels, side), "side", SIZES),
    "motion": Blur(
        lambda pixels, length, number: defects.motion_blur(pixels, length, number * GOLDEN_ANGLE),
        "length",
        (0, 3, 5, 7, 9, 11, 13),
    ),
}


def evaluate_texture(
    folder: Path, library: Library, options: ClassifyOptions, blur: Blur
) -> Outcomes:
    classes = library.texture(options.model, options.version).manifest.classes
    found = find_labelled(folder)
    pictures = [picture for picture in found if picture.label in classes]
    if pictures and (others := sorted({picture.label for picture in found} - set(classes))):
        say(f"Left out, as not classes of the model: {', '.join(map(repr, others))}.")
    levels = blur.levels + blur.heavy_levels

    def work(number: int, frame: Frame) -> list[Classification]:
        pixels = frame.luma if frame.pixels.ndim == 2 else frame.rgb
        copies = (Frame(blur.apply(pixels, level, number), alpha=frame.opacity) for level in levels)
        return [classify(copy, library, options) for copy in copies]

    results = list(each_picture(pictures, work, "Classifying"))
    if not results:
        raise DataSetError(
            f"{folder} has no readable picture in a folder named after one of the model's classes: "
            f"{', '.join(classes)}."
        )
    replies = [reply for _, replies in results for reply in replies]
    return Outcomes(
        levels=np.tile(levels, len(results)),
        truths=np.repeat([classes.index(picture.label) for picture, _ in results], len(levels)),
        probabilities=np.array([list(reply.probabilities.values()) for reply in replies]),
        unfamiliar=np.array([reply.reason == "unfamiliar" for reply in replies]),
        too_blurry=np.array([reply.reason == "too-blurry" for reply in replies]),
    )
