"""Fitting `max_blur` to a user's labels."""

from dataclasses import dataclass

import numpy as np

from evenblur.arrays import Array, Flags
from evenblur.training.verdict.labels import AssessedLabels

MIN_GAIN = 0.02  # in the mean of the two error rates; less is chance
WORST_ERROR = 0.3  # a threshold that gets more of either label wrong doesn't work


@dataclass(frozen=True)
class Errors:
    """Shares of each class."""

    sharp_called_blurry: float
    blurry_called_sharp: float

    @classmethod
    def of(cls, called_blurry: Flags, blurry: Flags) -> "Errors":
        return cls(float(called_blurry[~blurry].mean()), float((~called_blurry[blurry]).mean()))

    @property
    def mean(self) -> float:
        return (self.sharp_called_blurry + self.blurry_called_sharp) / 2


@dataclass(frozen=True)
class Suggestion:
    sharp: int
    blurry: int
    undetermined: int
    max_blur: float
    errors: Errors
    suggested_max_blur: float
    suggested_errors: Errors  # cross-validated
    advice: str


def suggest(labelled: AssessedLabels, max_blur: float) -> Suggestion:
    blurs, blurry = labelled.blurs, labelled.retake
    called_blurry = np.empty_like(blurry)
    for rest, held in labelled.folds():
        called_blurry[held] = blurs[held] > best_threshold(blurs[rest], blurry[rest])
    before, after = Errors.of(blurs > max_blur, blurry), Errors.of(called_blurry, blurry)
    suggested = round(best_threshold(blurs, blurry), 3)
    advice = f"To use it: EVENBLUR_MAX_BLUR={suggested}"
    if max(vars(after).values()) > WORST_ERROR:
        advice = (
            f"No threshold works: the best refuses {after.sharp_called_blurry:.0%} of the sharp "
            f"pictures and passes {after.blurry_called_sharp:.0%} of the blurry ones. "
            "`evenblur train verdict` may do better."
        )
    elif after.mean > before.mean - MIN_GAIN:
        advice = "The suggestion gains nothing. Keep the present threshold."
    return Suggestion(
        sharp=int((~blurry).sum()),
        blurry=int(blurry.sum()),
        undetermined=labelled.undetermined,
        max_blur=max_blur,
        errors=before,
        suggested_max_blur=suggested,
        suggested_errors=after,
        advice=advice,
    )


def best_threshold(values: Array, high: Flags) -> float:
    """The cut with the least mean of the two error rates, in the middle of its gap."""
    levels = np.unique(values)
    if len(levels) == 1 or high.all() or not high.any():
        return float(np.median(levels))
    missed, passed = (
        np.searchsorted(np.sort(values[members]), levels[:-1], "right") / members.sum()
        for members in (high, ~high)
    )
    best = np.flatnonzero(np.isclose(passed - missed, (passed - missed).max()))
    cut = best[np.diff(levels)[best].argmax()]
    return float(levels[cut] + levels[cut + 1]) / 2
