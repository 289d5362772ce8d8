"""Fitting `max_blur` to pictures that someone has sorted into sharp and blurry."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evenblur.arrays import Array, Flags
from evenblur.errors import DataSetError
from evenblur.files import find_pictures

CLASSES = ("sharp", "blurry")
FOLDS = 5
MIN_GROUPS = 2  # of each class, so that each fold can be fitted


@dataclass(frozen=True)
class Errors:
    """Shares of each class."""

    sharp_called_blurry: float
    blurry_called_sharp: float

    @classmethod
    def of(cls, called_blurry: Flags, blurry: Flags) -> "Errors":
        return cls(float(called_blurry[~blurry].mean()), float((~called_blurry[blurry]).mean()))


@dataclass(frozen=True)
class Suggestion:
    sharp: int
    blurry: int
    undetermined: int
    max_blur: float
    errors: Errors
    suggested_max_blur: float
    suggested_errors: Errors  # cross-validated


def sorted_pictures(folder: Path) -> list[Path]:
    found = []
    for name in CLASSES:
        if not (folder / name).is_dir() or not (pictures := find_pictures(folder / name)):
            raise DataSetError(
                f"There are no pictures in {folder / name}. Sort them into sharp/ and blurry/."
            )
        found += pictures
    return found


def suggest(scored: Sequence[tuple[Path, float | None]], max_blur: float) -> Suggestion:
    """`scored` holds each picture's `blur`, and its path as `<class>/[<group>/]<file>`."""
    known = [(path.parts, blur) for path, blur in scored if blur is not None]
    blurs = np.array([blur for _, blur in known])
    blurry = np.array([parts[0] == "blurry" for parts, _ in known], bool)
    groups = np.array([parts[1] if len(parts) > 2 else "/".join(parts) for parts, _ in known])
    for name, members in zip(CLASSES, (~blurry, blurry), strict=True):
        if len(set(groups[members])) < MIN_GROUPS:
            raise DataSetError(
                f"{name}/ needs at least {MIN_GROUPS} pictures that can be judged, and as many "
                "groups if it has subfolders."
            )
    folds = _deal(groups, blurry)
    called_blurry = np.empty_like(blurry)
    for fold in np.unique(folds):
        held = folds == fold
        called_blurry[held] = blurs[held] > best_threshold(blurs[~held], blurry[~held])
    return Suggestion(
        sharp=int((~blurry).sum()),
        blurry=int(blurry.sum()),
        undetermined=len(scored) - len(known),
        max_blur=max_blur,
        errors=Errors.of(blurs > max_blur, blurry),
        suggested_max_blur=round(best_threshold(blurs, blurry), 3),
        suggested_errors=Errors.of(called_blurry, blurry),
    )


def best_threshold(values: Array, high: Flags) -> float:
    """The cut with the least mean of the two error rates, in the middle of its gap."""
    levels = np.unique(values)
    if len(levels) == 1:
        return float(levels[0])
    missed, passed = (
        np.searchsorted(np.sort(values[members]), levels[:-1], "right") / members.sum()
        for members in (high, ~high)
    )
    best = np.flatnonzero(np.isclose(passed - missed, (passed - missed).max()))
    cut = best[np.diff(levels)[best].argmax()]
    return float(levels[cut] + levels[cut + 1]) / 2


def _deal(groups: Array, blurry: Flags) -> Array:
    """Deal whole groups to the folds in turn, in an order that spreads both classes."""
    names, members = np.unique(groups, return_inverse=True)
    # All sharp, then mixed, then all blurry: each class's groups are dealt in one run.
    mixture = np.bincount(members, blurry) / np.bincount(members)
    turns = np.empty(len(names), int)
    turns[np.argsort(mixture, kind="stable")] = np.arange(len(names))
    return turns[members] % FOLDS
