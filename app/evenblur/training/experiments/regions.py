"""Tables 1 and 2 of Da Rugna and Konik: region classifiers, cross-validated by picture."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold

from evenblur.arrays import Array
from evenblur.errors import DataSetError
from evenblur.files import write_csv
from evenblur.progress import track
from evenblur.regions.pipeline import Pipeline
from evenblur.store.library import Library
from evenblur.training.figures import figure
from evenblur.training.mask.classifiers import fit
from evenblur.training.mask.dataset import find_pairs
from evenblur.training.mask.metrics import Confusion
from evenblur.training.mask.samples import Samples, collect
from evenblur.training.mask.train import DESCRIPTOR_SETS

FOLDS = 10
SEGMENTERS = ("watershed", "pyramid")
CLASSIFIERS = ("tree", "bagged-trees", "ann", "bagged-anns", "svm", "adaboost")
SETS = ("paper", "selected", "extended")
FIGURES = ("accuracy", "precision", "recall", "false_positive_rate")


class ClassifierResult(NamedTuple):
    segmenter: str
    descriptors: str
    classifier: str
    accuracy: float
    precision: float
    recall: float
    false_positive_rate: float


def reproduce(
    folder: Path, output: Path, *, regions: int, clustering: str, seed: int
) -> list[ClassifierResult]:
    """Cross-validate on a sample of so many `regions`, and write a table and a figure."""
    pairs = find_pairs(folder)
    groups = np.array([pair.group for pair in pairs])
    rows: list[ClassifierResult] = []
    for segmenter in SEGMENTERS:
        every_family = DESCRIPTOR_SETS["extended"].families
        pipeline = Pipeline(
            segmenter=segmenter, clustering=clustering, descriptors=every_family, context=True
        )
        samples = collect(pairs, pipeline, Library().area_finder()).draw(regions, seed)
        rows += _cross_validate(segmenter, samples, groups[samples.picture], seed)
    write_csv(output / "regions.csv", ClassifierResult._fields, rows)
    _draw(output / "regions.png", rows)
    return rows


def _cross_validate(
    segmenter: str, samples: Samples, groups: Array, seed: int
) -> Iterator[ClassifierResult]:
    if len(set(groups)) < FOLDS:
        raise DataSetError(f"{FOLDS} folds need at least {FOLDS} pictures, or groups of them.")
    marked = {(key, name): np.zeros(len(samples), bool) for key in SETS for name in CLASSIFIERS}
    folds = GroupKFold(FOLDS, shuffle=True, random_state=seed).split(groups, groups=groups)
    for train, test in track(folds, f"Cross-validating {segmenter}", FOLDS):
        for (descriptors, classifier), answers in marked.items():
            columns = DESCRIPTOR_SETS[descriptors].choose(samples[train])
            estimator = fit(classifier, samples[train], columns, seed)
            answers[test] = estimator.predict(samples[test].columns(columns))
    for key, answers in marked.items():
        confusion = Confusion.of(answers, ~samples.blurry, samples.blurry)
        yield ClassifierResult(
            segmenter, *key, *(round(getattr(confusion, name), 4) for name in FIGURES)
        )


def _draw(path: Path, rows: list[ClassifierResult]) -> None:
    shown = ("accuracy", "false_positive_rate")
    with figure(path, len(shown), len(SEGMENTERS), panel=(5, 3), sharex=True, sharey="row") as grid:
        for (line, column), axes in np.ndenumerate(grid):
            for descriptors in SETS:
                chosen = [row for row in rows if row[:2] == (SEGMENTERS[column], descriptors)]
                values = [getattr(row, shown[line]) for row in chosen]
                axes.plot(CLASSIFIERS, values, "o", label=descriptors)
            axes.set(title=SEGMENTERS[column], ylabel=shown[line].replace("_", " "))
            axes.tick_params("x", rotation=30)
            axes.grid(alpha=0.3)
            axes.margins(y=0.25)
        grid[0, 0].legend(
            title="descriptors", loc="lower center", ncols=len(SETS), fontsize="small"
        )
