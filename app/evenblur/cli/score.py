"""`evenblur score`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from evenblur import defaults
from evenblur.cli.arguments import (
    AreaOption,
    AsJson,
    Best,
    Every,
    MaxBlur,
    Measures,
    MinGap,
    MinSharpFraction,
    Overwrite,
    Paths,
    SigmaModel,
    Version,
    given,
)
from evenblur.cli.output import present

COLUMNS = (
    "frame",
    "time",
    "usable",
    "verdict",
    "blur",
    "sharp_fraction",
    "valid_fraction",
    "reason",
)


def score(
    paths: Paths,
    measures: Measures = None,
    max_blur: MaxBlur = None,
    min_sharp_fraction: MinSharpFraction = None,
    area: AreaOption = defaults.AREA,
    model: SigmaModel = defaults.SIGMA_MODEL,
    version: Version = None,
    frame: Annotated[int | None, Option(min=0, help="Only this frame of a video.")] = None,
    every: Every = 1,
    best: Best = defaults.BEST_FRAMES,
    min_gap: MinGap = defaults.MIN_GAP,
    save_best: Annotated[
        Path | None, Option(file_okay=False, help="Save videos' best frames in this folder.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Score the blur of pictures, and of videos frame by frame."""
    from evenblur.cli.scorer import Scorer, best_folders
    from evenblur.files import expand
    from evenblur.operations.frames import FramesOptions
    from evenblur.store.library import Library

    options = FramesOptions(
        **given(measures=measures, max_blur=max_blur, min_sharp_fraction=min_sharp_fraction),
        area=area,
        model=model,
        version=version,
        every=every,
        best=best,
        min_gap=min_gap,
    )
    library = Library()
    library.sigma(model, version)
    folders = best_folders(paths, save_best, overwrite=overwrite) if save_best else {}
    scorer = Scorer(library, options, frame, folders, overwrite, as_json)
    columns = (*COLUMNS, *(options.measures if measures else ()))
    try:
        present(scorer.rows([path for path, _ in expand(paths)]), columns, as_json=as_json)
    finally:
        for summary in scorer.summaries:
            print(summary)
