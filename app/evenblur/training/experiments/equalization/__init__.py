"""The experiments of Gadermayr and Uhl's paper on blur equalization."""

from pathlib import Path

from evenblur.blur.equalizer.search import Target
from evenblur.files import write_csv
from evenblur.store.library import Library
from evenblur.training.experiments.equalization import measures, methods
from evenblur.training.experiments.equalization.accuracy import (
    Case,
    score_default_recipe,
    score_methods,
)
from evenblur.training.experiments.equalization.plots import draw_all
from evenblur.training.experiments.equalization.results import EQUALIZERS, Results
from evenblur.training.experiments.equalization.sets import find_sets

SIGMA_PROFILES = ("light", "medium", "strong")


def reproduce(folder: Path, output: Path, library: Library, every: int = 1) -> Results:
    """Run everything on `folder`, and write the figures and their numbers to `output`.

    Accuracies, which take most of the time, come from each `every`-th test picture.
    """
    training, evaluation = find_sets(folder)
    readings = measures.take_readings(evaluation, EQUALIZERS, library)
    compared = [
        *paper_methods(readings),
        *(methods.shipped_profile(name, library) for name in SIGMA_PROFILES),
    ]
    tested = evaluation[::every]
    results = Results(
        measures.prediction_errors(readings),
        score_methods(compared, training, tested) | score_default_recipe(training, tested),
    )
    write(results, output)
    return results


def paper_methods(readings: measures.Readings) -> list[methods.Method]:
    equalizers = [
        methods.paper(Target(name, threshold, "iterative"), quantile)
        for name in measures.PAPER_MEASURES
        for quantile, threshold in zip(
            measures.DECILES, measures.decile_thresholds(readings, name), strict=True
        )
    ]
    return [methods.unequalized(), *map(methods.ideal, measures.SIGMAS), *equalizers]


def write(results: Results, output: Path) -> None:
    write_csv(output / "prediction-error.csv", measures.PredictionError._fields, results.errors)
    rows = [(*case, accuracy) for case, accuracy in results.accuracies.items()]
    write_csv(output / "accuracy.csv", [*Case._fields, "accuracy"], rows)
    draw_all(results, output)
