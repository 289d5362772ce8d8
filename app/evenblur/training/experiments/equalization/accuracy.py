"""Training on sharp pictures, and testing on blurred ones."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from evenblur.arrays import Bytes
from evenblur.media.frame import Frame
from evenblur.parallel import parallel_map
from evenblur.progress import track
from evenblur.texture.descriptors import PAPER_DESCRIPTORS
from evenblur.training.experiments.equalization.methods import BlurSeries, Preparation, Vectors
from evenblur.training.pictures import Picture, each_picture
from evenblur.training.texture.evaluate import BLURS
from evenblur.training.texture.fit import fit_default
from evenblur.training.texture.graphs import linear_svm

PAPER_BLURS = ("gaussian", "mean", "median")
DEFAULT_RECIPE = "default-recipe"


class Case(NamedTuple):
    descriptor: str
    family: str
    setting: float
    blur: str
    level: float


def score_methods(
    methods: Sequence[Preparation], training: Sequence[Picture], evaluation: Sequence[Picture]
) -> dict[Case, float]:
    """The accuracy of each descriptor under each method."""
    classifiers = _fit(methods, training)

    def answer(luma: Bytes) -> Iterator[tuple[Case, str]]:
        seen: dict[Preparation, dict[tuple[str, float], Vectors]] = {
            method: {} for method in methods
        }
        sharp = BlurSeries(luma)  # The first level of each kind of blur is this picture.
        for blur, level, copy in _copies(luma):
            series = sharp if np.array_equal(copy, luma) else BlurSeries(copy)
            for method in methods:
                if method.applies(blur, level):
                    seen[method][blur, level] = method.test_on(series)
        for (method, descriptor), classifier in classifiers.items():
            vectors = np.array([features[descriptor] for features in seen[method].values()])
            for copy_name, label in zip(seen[method], classifier.predict(vectors), strict=True):
                yield Case(descriptor, method.family, method.setting, *copy_name), label

    return _accuracy(evaluation, answer)


def score_default_recipe(
    training: Sequence[Picture], evaluation: Sequence[Picture]
) -> dict[Case, float]:
    """The accuracy of what `evenblur train texture` makes, counting its likeliest label."""
    read = list(each_picture(training, lambda _, frame: Frame(frame.luma), "Reading"))
    predict = fit_default([frame for _, frame in read], [picture.label for picture, _ in read])

    def answer(luma: Bytes) -> Iterator[tuple[Case, str]]:
        copies = list(_copies(luma))
        labels = predict([Frame(copy) for _, _, copy in copies])
        for (blur, level, _), label in zip(copies, labels, strict=True):
            yield Case(DEFAULT_RECIPE, DEFAULT_RECIPE, 0, blur, level), label

    return _accuracy(evaluation, answer)


def _copies(luma: Bytes) -> Iterator[tuple[str, float, Bytes]]:
    for blur in PAPER_BLURS:
        for level in BLURS[blur].levels:
            yield blur, level, BLURS[blur].apply(luma, level, 0)


def _fit(
    methods: Sequence[Preparation], training: Sequence[Picture]
) -> dict[tuple[Preparation, str], Any]:
    def prepare(_: int, frame: Frame) -> dict[Preparation, Vectors]:
        series = BlurSeries(frame.luma)
        return {method: method.train_on(series) for method in methods}

    prepared = list(each_picture(training, prepare, "Describing"))
    labels = [picture.label for picture, _ in prepared]

    def fit(pair: tuple[Preparation, str]) -> Any:
        method, descriptor = pair
        return linear_svm().fit([features[method][descriptor] for _, features in prepared], labels)

    pairs = list(product(methods, PAPER_DESCRIPTORS))
    return dict(zip(pairs, track(parallel_map(fit, pairs), "Fitting", len(pairs)), strict=True))


def _accuracy(
    evaluation: Sequence[Picture], answer: Callable[[Bytes], Iterator[tuple[Case, str]]]
) -> dict[Case, float]:
    right, pictures = Counter[Case](), 0
    answered = each_picture(evaluation, lambda _, frame: list(answer(frame.luma)), "Classifying")
    for picture, answers in answered:
        right.update({case: int(label == picture.label) for case, label in answers})
        pictures += 1
    return {case: count / pictures for case, count in right.items()}
