"""From a table of features to a model's weights."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import call

import numpy as np

from evenblur import defaults
from evenblur.arrays import Array
from evenblur.media.frame import Frame
from evenblur.parallel import parallel_map
from evenblur.store.library import Library
from evenblur.store.texture import BLUR, EXPERT, Experts, FeatureRecipe
from evenblur.texture.descriptors import DESCRIPTORS
from evenblur.texture.patches import cut_patches
from evenblur.training.pictures import Picture
from evenblur.training.texture.graphs import (
    fit_blur,
    fit_distances,
    fit_kernel_ridge,
    fit_svm,
    graph,
)
from evenblur.training.texture.projection import fit_projection
from evenblur.training.texture.table import LEARNT_BLUR, Table, survey, tabulate

BANDS = (0.5, 2.0, 3.5)  # σ in pixels
BAND_REACH = 1.3  # an expert learns from the rows within this of its band


def fit_weights(
    table: Table, classes: int, seed: int
) -> tuple[dict[str, bytes], tuple[float, ...]]:
    """The weights files, and the experts' bands.

    With altered copies there is a kernel machine for each band, because what tells sharp textures
    apart is noise in blurred ones. Without, there is the paper's linear SVM on the originals.
    """
    augmented = table.altered.any()
    bands = BANDS if augmented else (0.0,)
    light = table.sigmas <= LEARNT_BLUR
    heavy = table.features[~light]

    def fit_expert(band: float) -> bytes:
        rows = table.where(
            light & (abs(table.sigmas.clip(bands[0], bands[-1]) - band) < BAND_REACH)
        )
        projection = fit_projection(rows)
        if augmented:
            classifier = fit_kernel_ridge(rows, projection, classes, seed)
        else:
            classifier = fit_svm(rows.where(rows.sigmas == 0), classes)
        return graph(classifier, fit_distances(rows, heavy, projection, classes))

    jobs: dict[str, Callable[[], bytes]] = {
        EXPERT.format(index): partial(fit_expert, band) for index, band in enumerate(bands)
    }
    jobs[BLUR] = lambda: graph(fit_blur(table))
    return dict(zip(jobs, parallel_map(call, jobs.values()), strict=True)), bands


def fit_default(
    frames: Sequence[Frame], labels: Sequence[object]
) -> Callable[[Sequence[Frame]], Array]:
    """The default recipe for experiments: the function it returns gives the likeliest labels."""
    names, numbers = np.unique(np.asarray(labels), return_inverse=True)
    pictures = [
        Picture(str(number), partial(frames.__getitem__, index))
        for index, number in enumerate(numbers)
    ]
    size, colour = survey(pictures)
    recipe = FeatureRecipe(
        descriptor=defaults.DESCRIPTOR, profile=None, patch_size=size, colour=colour
    )
    library = Library()
    classes, table = tabulate(pictures, recipe, library, augment=True, seed=0)
    experts, describe = (
        Experts(*fit_weights(table, len(classes), seed=0)),
        DESCRIPTORS[recipe.descriptor],
    )

    def predict(frame: Frame) -> int:
        patches = cut_patches(frame, library.area_finder()(frame), size=size, colour=colour)
        scores = experts(np.array([describe(patch.frame, patch.mask) for patch in patches])).scores
        return int(classes[scores.sum(axis=0).argmax()])

    return lambda frames: names[list(parallel_map(predict, frames))]
