"""`evenblur classify`."""

from pathlib import Path
from typing import Any

from evenblur.cli.arguments import AsJson, FrameOption, Paths, expand_options
from evenblur.cli.output import each_file, present
from evenblur.operations.options import ClassifyOptions


@expand_options()
def classify(
    paths: Paths, options: ClassifyOptions, frame: FrameOption = None, as_json: AsJson = False
) -> None:
    """Name the texture of pictures."""
    from evenblur.files import expand, read_still
    from evenblur.operations import classify as operation
    from evenblur.store.library import Library

    library = Library()
    colour = operation.needs_colour(library, options)

    def work(path: Path) -> dict[str, Any]:
        still = read_still(path, frame, colour=colour)
        return operation.classify(still, library, options).model_dump()

    results = each_file([path for path, _ in expand(paths)], work, "Classifying")
    present(results, ["label", "confidence", "reason"], as_json=as_json)
