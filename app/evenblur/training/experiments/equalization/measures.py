"""How well each measure orders blurred textures, and the thresholds that it gives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evenblur.arrays import Array
from evenblur.blur.area import Area
from evenblur.blur.measures import FALL_WITH_BLUR
from evenblur.defaults import MeasureName
from evenblur.media.frame import Frame
from evenblur.operations.equalize import gauge_for
from evenblur.store.library import Library
from evenblur.training.calibrate import threshold_at
from evenblur.training.pictures import Picture, each_picture
from evenblur.training.simulation.defects import gaussian_blur
from evenblur.training.texture.evaluate import BLURS

PAPER_MEASURES: tuple[MeasureName, ...] = ("marziliano", "crete", "contrast")
SIGMAS = BLURS["gaussian"].levels
DECILES = tuple(step / 10 for step in range(1, 11))


class Measurements(NamedTuple):
    labels: Array
    values: dict[MeasureName, Array]  # (pictures, σ); NaN where a measure has no value


class PredictionError(NamedTuple):
    """The share of pairs in which a measure misses that the second picture has 0.5 more σ."""

    measure: MeasureName
    sigma: float
    intra_class: float
    inter_class: float


def take_measurements(
    pictures: Sequence[Picture], names: Sequence[MeasureName], library: Library
) -> Measurements:
    gauges = [gauge_for(name, library) for name in names]

    def read(_: int, frame: Frame) -> list[list[float | None]]:
        areas = [Area(gaussian_blur(frame.luma, sigma)) for sigma in SIGMAS]
        return [[gauge(area) for area in areas] for gauge in gauges]

    results = list(each_picture(pictures, read, "Measuring"))
    values = np.array([values for _, values in results], float)
    labels = np.array([picture.label for picture, _ in results])
    return Measurements(labels, {name: values[:, index] for index, name in enumerate(names)})


def decile_thresholds(measurements: Measurements, name: MeasureName) -> list[float]:
    values = measurements.values[name]
    return [threshold_at(values[~np.isnan(values)].tolist(), name, share) for share in DECILES]


def prediction_errors(measurements: Measurements) -> list[PredictionError]:
    """Over all pairs of two different pictures. A tie or a missing value is half an error."""
    same_class = measurements.labels[:, None] == measurements.labels
    other_picture = ~np.eye(len(same_class), dtype=bool)
    errors = []
    for name, values in measurements.values.items():
        blur = -values if name in FALL_WITH_BLUR else values
        for step, sigma in enumerate(SIGMAS[:-1]):
            wrong = (1 + np.nan_to_num(np.sign(blur[:, step, None] - blur[:, step + 1]))) / 2
            intra, inter = wrong[same_class & other_picture], wrong[~same_class]
            errors.append(PredictionError(name, sigma, float(intra.mean()), float(inter.mean())))
    return errors
