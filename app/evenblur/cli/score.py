"""`evenblur score`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from evenblur.cli.arguments import AsJson, Overwrite, Paths, expand_options
from evenblur.cli.output import present
from evenblur.operations.options import FramesOptions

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


@expand_options()
def score(
    paths: Paths,
    options: FramesOptions,
    frame: Annotated[int | None, Option(min=0, help="Only this frame of a video.")] = None,
    save_best: Annotated[
        Path | None, Option(file_okay=False, help="Save videos' best frames in this folder.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Score the blur of pictures, and of videos frame by frame."""
    from evenblur.cli.scorer import Scorer, best_folders
    from evenblur.files import expand
    from evenblur.store.library import Library

    library = Library()
    library.sigma(options.model, options.version)
    folders = best_folders(paths, save_best, overwrite=overwrite) if save_best else {}
    scorer = Scorer(library, options, frame, folders, overwrite, as_json)
    columns = (*COLUMNS, *(options.measures if "measures" in options.model_fields_set else ()))
    try:
        present(scorer.rows([path for path, _ in expand(paths)]), columns, as_json=as_json)
    finally:
        for summary in scorer.summaries:
            print(summary)
