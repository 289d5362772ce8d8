"""The experiments of Gadermayr and Uhl's paper on blur equalization."""

import re
from collections import Counter
from functools import partial
from pathlib import Path

from evenblur.blur.equalizer.search import Target
from evenblur.errors import DataSetError
from evenblur.files import find_pictures, read_frame, write_csv
from evenblur.store.library import Library
from evenblur.training.experiments.equalization import measures, methods
from evenblur.training.experiments.equalization.accuracy import (
    Case,
    score_default_recipe,
    score_methods,
)
from evenblur.training.experiments.equalization.results import EQUALIZERS, Results, draw_all
from evenblur.training.pictures import Picture, find_labelled

SIGMA_PROFILES = ("light", "medium", "strong")

KYLBERG_NAME = re.compile(r"(?P<label>\w+)-(?P<sample>[a-d])-p\d+")


def reproduce(folder: Path, output: Path, library: Library, every: int = 1) -> Results:
    """Run everything on `folder`, and write the figures and their numbers to `output`.

    Accuracies, which take most of the time, come from each `every`-th test picture.
    """
    training, evaluation = find_sets(folder)
    measurements = measures.take_measurements(evaluation, EQUALIZERS, library)
    compared = [
        *paper_methods(measurements),
        *(methods.shipped_profile(name, library) for name in SIGMA_PROFILES),
    ]
    tested = evaluation[::every]
    results = Results(
        measures.prediction_errors(measurements),
        score_methods(compared, training, tested) | score_default_recipe(training, tested),
    )
    write(results, output)
    return results


def paper_methods(measurements: measures.Measurements) -> list[methods.Preparation]:
    equalizers = [
        methods.paper(Target(name, threshold, "iterative"), quantile)
        for name in measures.PAPER_MEASURES
        for quantile, threshold in zip(
            measures.DECILES, measures.decile_thresholds(measurements, name), strict=True
        )
    ]
    return [methods.unequalized(), *map(methods.ideal, measures.SIGMAS), *equalizers]


def write(results: Results, output: Path) -> None:
    write_csv(output / "prediction-error.csv", measures.PredictionError._fields, results.errors)
    rows = [(*case, accuracy) for case, accuracy in results.accuracies.items()]
    write_csv(output / "accuracy.csv", [*Case._fields, "accuracy"], rows)
    draw_all(results, output)


def find_sets(folder: Path) -> tuple[list[Picture], list[Picture]]:
    """`train/` and `test/`, or else Kylberg's samples a and b, which the paper uses."""
    if (folder / "train").is_dir() and (folder / "test").is_dir():
        training, evaluation = find_labelled(folder / "train"), find_labelled(folder / "test")
    else:
        training, evaluation = _kylberg_sample(folder, "a"), _kylberg_sample(folder, "b")
    learnt, tested = (Counter(each.label for each in part) for part in (training, evaluation))
    if len(learnt) < 2 or set(learnt) != set(tested) or min((learnt & tested).values()) < 2:
        raise DataSetError(
            f"{folder} needs train/<class>/ and test/<class>/ with the same classes, two or more, "
            "and at least two pictures in each; or the Kylberg set with its own file names, such "
            "as blanket1-a-p001.png."
        )
    return training, evaluation


def _kylberg_sample(folder: Path, sample: str) -> list[Picture]:
    return [
        Picture(name["label"], partial(read_frame, path), str(path))
        for path in find_pictures(folder)
        if (name := KYLBERG_NAME.fullmatch(path.stem)) and name["sample"] == sample
    ]
