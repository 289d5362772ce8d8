"""How good a mask is. Blurry is the positive class."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evenblur import defaults
from evenblur.arrays import Array

BETA_SQUARED = 0.3  # as the literature on blur detection weighs precision against recall
SURE = 0.9  # the paper's example of a minimum accuracy


class Confusion(NamedTuple):
    """Counts of regions or pixels, or shares of a picture."""

    true_sharp: float
    false_blurry: float
    false_sharp: float
    true_blurry: float

    @classmethod
    def of(cls, marked: Array, sharp: Array, blurry: Array) -> "Confusion":
        """`sharp` and `blurry` say how much of each item truly is so."""
        parts = (sharp[~marked], sharp[marked], blurry[~marked], blurry[marked])
        return cls(*(float(part.sum()) for part in parts))

    @property
    def accuracy(self) -> float:
        return _ratio(self.true_blurry + self.true_sharp, sum(self))

    @property
    def precision(self) -> float:
        return _ratio(self.true_blurry, self.true_blurry + self.false_blurry)

    @property
    def recall(self) -> float:
        return _ratio(self.true_blurry, self.true_blurry + self.false_sharp)

    @property
    def false_positive_rate(self) -> float:
        return _ratio(self.false_blurry, self.false_blurry + self.true_sharp)

    @property
    def f_measure(self) -> float:
        """1 also where nothing is blurry and nothing is marked."""
        hits = (1 + BETA_SQUARED) * self.true_blurry
        misses = BETA_SQUARED * self.false_sharp + self.false_blurry
        return 1 - _ratio(misses, hits + misses)


class PictureScore(NamedTuple):
    confusion: Confusion  # at the default `min_confidence`
    sure: Confusion
    error: float  # the mean absolute error of the probability
    bins: Array  # for each tenth of probability, the blurry share of the picture less the promised


def score_picture(probability: Array, sharp: Array, blurry: Array) -> PictureScore:
    """`sharp` and `blurry` are the true areas that were given each `probability`."""
    error = _ratio(probability @ sharp + (1 - probability) @ blurry, sharp.sum() + blurry.sum())
    tenths = np.minimum(10 * probability, 9).astype(int)
    surplus = (blurry - probability * (sharp + blurry)) / max(sharp.sum() + blurry.sum(), 1e-9)
    return PictureScore(
        Confusion.of(probability >= defaults.MIN_CONFIDENCE, sharp, blurry),
        Confusion.of(probability >= SURE, sharp, blurry),
        error,
        np.bincount(tenths, surplus, 10),
    )


def summarize(scores: Sequence[PictureScore]) -> dict[str, float]:
    """Each figure is a mean over the pictures."""
    figures = {
        name: [getattr(score.confusion, name) for score in scores]
        for name in ("f_measure", "accuracy", "precision", "recall", "false_positive_rate")
    }
    figures["mae"] = [score.error for score in scores]
    figures["calibration_error"] = [abs(np.mean([score.bins for score in scores], axis=0)).sum()]
    figures[f"false_positive_rate_at_{SURE}"] = [score.sure.false_positive_rate for score in scores]
    return {"pictures": len(scores)} | {
        name: round(float(np.mean(values)), 4) for name, values in figures.items()
    }


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
