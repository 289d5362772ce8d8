"""Measuring a stored texture model on a folder, through the operation that serves it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from evenblur.arrays import Array
from evenblur.errors import DataSetError
from evenblur.media.frame import Frame
from evenblur.operations.classify import Classification, ClassifyOptions, classify
from evenblur.progress import say
from evenblur.store.library import Library
from evenblur.training.pictures import each_picture, find_labelled
from evenblur.training.simulation import defects
from evenblur.training.texture.report import Outcomes
from evenblur.training.texture.table import BLUR_LEVELS, HEAVY_LEVELS

GOLDEN_ANGLE = 2.39996  # radians from one picture's streak to the next, to cover all directions
SIZES = tuple(range(1, 10))  # pixels a side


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
