"""`evenblur evaluate`: a command for each kind of model."""

import json
from collections.abc import Mapping
from dataclasses import asdict, astuple
from typing import Annotated, Any, Literal

from typer import Exit, Option

from evenblur.cli.arguments import (
    AsJson,
    Figures,
    Folder,
    Labels,
    Overwrite,
    expand_options,
)
from evenblur.cli.output import print_table
from evenblur.operations.options import ClassifyOptions, MaskOptions, ScoreOptions
from evenblur.progress import say

TEXTURE_FIGURES = ("accuracy.png", "confusion.png")
MASK_FIGURES = ("added-blur.png", "confusion.png", "examples.png")


@expand_options("measures", "min_sharp_fraction")
def score(labels: Labels, options: ScoreOptions, as_json: AsJson = False) -> None:
    """Suggest max_blur for pictures that you would keep or retake, with cross-validated errors."""
    from evenblur.store.library import Library
    from evenblur.training.verdict.labels import assess_labels, find_labels
    from evenblur.training.verdict.threshold import suggest

    library = Library()
    sigma_model = library.sigma(options.model, options.version)
    labelled = assess_labels(find_labels(labels), sigma_model, library.area_finder(options.area))
    found = suggest(labelled, options.max_blur)
    if as_json:
        print(json.dumps(asdict(found)))
    else:
        print_table(
            ["threshold", "max_blur", "sharp called blurry", "blurry called sharp"],
            [
                ["present", found.max_blur, *astuple(found.errors)],
                ["suggested", found.suggested_max_blur, *astuple(found.suggested_errors)],
            ],
        )
        say(
            f"{found.sharp} sharp, {found.blurry} blurry and {found.undetermined} that no "
            "threshold would pass. "
            "The suggestion's error rates are cross-validated.\n"
            f"{found.advice}"
        )
    if labelled.unreadable:
        raise Exit(1)


@expand_options()
def texture(
    folder: Folder,
    options: ClassifyOptions,
    blur: Annotated[
        Literal["gaussian", "mean", "median", "motion"], Option(help="The kind of blur to add.")
    ] = "gaussian",
    figures: Figures = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Measure a texture model on DIR/<class>/, at each level of added blur."""
    from evenblur.cli.places import check_figures
    from evenblur.store.library import Library
    from evenblur.training.texture.evaluate import BLURS, evaluate_texture, report

    if figures:
        check_figures(figures, TEXTURE_FIGURES, folder, overwrite=overwrite)
    library = Library()
    loaded = library.texture(options.model, options.version)
    outcomes = evaluate_texture(folder, library, options, BLURS[blur])
    measured = report(outcomes, loaded.manifest.classes, BLURS[blur].levels[-1])
    summary = {"model": loaded.label, "added_blur": blur, **measured.model_dump()}
    if as_json:
        print(json.dumps(summary))
    else:
        print_texture_report(summary)
    if figures:
        from evenblur.training.texture.figures import draw

        draw(figures, outcomes, measured, loaded.manifest.classes, BLURS[blur])


@expand_options("output", "min_confidence")
def mask(
    folder: Folder,
    options: MaskOptions,
    figures: Figures = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Measure a mask model against DIR/images/ and DIR/masks/, where white is blurry."""
    from evenblur.cli.places import check_figures
    from evenblur.store.library import Library
    from evenblur.training.mask.dataset import find_pairs
    from evenblur.training.mask.evaluate import score_pairs
    from evenblur.training.mask.metrics import summarize

    if figures:
        check_figures(figures, MASK_FIGURES, folder, overwrite=overwrite)
    pairs, library = find_pairs(folder), Library()
    label = library.mask(options.model, options.version).label
    scores = score_pairs(pairs, library, options)
    if as_json:
        print(json.dumps({"model": label, **summarize(scores)}))
    else:
        print_table(["model", label], summarize(scores).items())
    if figures:
        from evenblur.training.mask.figures import draw

        draw(figures, pairs, scores, library, options)


def print_texture_report(report: Mapping[str, Any]) -> None:
    rest = dict(report)
    levels, recall = rest.pop("levels"), rest.pop("recall")
    print_table(list(levels[0]), [list(level.values()) for level in levels])
    print()
    print_table(["class", "recall"], recall.items())
    print()
    first, *others = rest.items()
    print_table(first, others)
