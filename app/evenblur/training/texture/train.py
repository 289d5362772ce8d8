"""Training a texture model on a folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evenblur.progress import say
from evenblur.store.library import Library
from evenblur.store.manifest import Draft
from evenblur.store.texture import Readings, TextureModel, TextureRecipe, View
from evenblur.training.pictures import Picture, find_labelled
from evenblur.training.texture.fit import fit_weights
from evenblur.training.texture.report import Outcomes, report
from evenblur.training.texture.survey import survey
from evenblur.training.texture.table import BLUR_LEVELS, tabulate
from evenblur.training.texture.validation import assign_folds, calibrate, cross_validate


def train_texture(
    folder: Path,
    library: Library,
    *,
    descriptor: str,
    profile: str | None,
    augment: bool,
    seed: int,
) -> Draft:
    """Validate, calibrate on what was held out, and then fit to all the pictures."""
    equalization = None if profile is None else library.profile(profile).recipe
    pictures = find_labelled(folder)
    size, colour = survey(pictures)
    view = View(descriptor=descriptor, profile=equalization, patch_size=size, colour=colour)
    classes, table = tabulate(pictures, view, library, augment=augment, seed=seed)

    folds = assign_folds(table, seed)
    held, readings = cross_validate(table, folds, seed)
    calibration = calibrate(held, readings)
    plain = ~held.altered
    answers = calibration.answer(Readings(*(column[plain] for column in readings)))
    outcomes = Outcomes(held.sigmas[plain], held.labels[plain], *answers)
    figures = report(outcomes, classes, BLUR_LEVELS[-1])
    for name, recall in figures.recall.items():
        if recall is None:
            say(f"Class {name!r} is learnt but not validated: it has only one group or picture.")

    weights, bands = fit_weights(table, len(classes), seed)
    return Draft(
        recipe=TextureRecipe(**dict(view), bands=bands, calibration=calibration),
        feature_version=TextureModel.FEATURE_VERSION,
        images=int(table.pictures.max()) + 1,
        classes=classes,
        weights=weights,
        evaluation={
            "split": _split(pictures),
            "folds": len(np.unique(folds)),
            **figures.model_dump(),
        },
    )


def _split(pictures: Sequence[Picture]) -> str:
    grouped = [picture.group is not None for picture in pictures]
    return "by group" if all(grouped) else "by group and image" if any(grouped) else "by image"
