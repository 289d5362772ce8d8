"""What the experiments found, as curves and tables."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evenblur.arrays import Array
from evenblur.texture.descriptors import PAPER_DESCRIPTORS
from evenblur.training.experiments.equalization.accuracy import DEFAULT_RECIPE, Case
from evenblur.training.experiments.equalization.measures import PAPER_MEASURES, PredictionError
from evenblur.training.texture.evaluate import BLURS

EQUALIZERS = (*PAPER_MEASURES, "sigma")


class Summary(NamedTuple):
    """Mean accuracies over σ = 0…4. A measure has the one threshold that is best on average."""

    descriptor: str
    none: float
    marziliano: float
    crete: float
    contrast: float
    sigma: float
    ideal: float
    default_recipe: float


@dataclass(frozen=True)
class Results:
    errors: list[PredictionError]
    accuracies: dict[Case, float]

    def curves(self, descriptor: str, family: str, blur: str = "gaussian") -> Array:
        """Accuracy by setting, the mildest first, and by level of blur. NaN where untested."""
        descriptor = family if family == DEFAULT_RECIPE else descriptor
        settings = sorted({case.setting for case in self.accuracies if case.family == family})
        return np.array(
            [
                [
                    self.accuracies.get(Case(descriptor, family, setting, blur, level), np.nan)
                    for level in BLURS[blur].levels
                ]
                for setting in settings
            ]
        )

    def best(self, descriptor: str, family: str, blur: str = "gaussian") -> Array:
        """Accuracy by level of blur, with the best setting for each."""
        return np.nanmax(self.curves(descriptor, family, blur), axis=0)

    def summary(self) -> list[Summary]:
        return [Summary(name, *self._means(name)) for name in PAPER_DESCRIPTORS]

    def _means(self, descriptor: str) -> list[float]:
        return [
            self.curves(descriptor, family).mean(axis=1).max()
            if family in EQUALIZERS
            else self.best(descriptor, family).mean()
            for family in ("none", *EQUALIZERS, "ideal", DEFAULT_RECIPE)
        ]
