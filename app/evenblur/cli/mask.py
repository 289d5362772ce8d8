"""`evenblur mask`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from evenblur import defaults
from evenblur.cli.arguments import (
    AreaOption,
    AsJson,
    FrameOption,
    MaskModel,
    Paths,
    Version,
)
from evenblur.cli.output import each_file, present
from evenblur.defaults import (
    MaskOutput,
)


def mask(
    paths: Paths,
    destination: Annotated[Path, Option("-o", metavar="PATH", help="Where to write.")],
    model: MaskModel = defaults.MASK_MODEL,
    version: Version = None,
    output: Annotated[MaskOutput, Option(help="What to write; regions is JSON.")] = "mask",
    min_confidence: Annotated[
        float, Option(help="Mark a region only at or above this probability of blur.")
    ] = defaults.MIN_CONFIDENCE,
    area: AreaOption = defaults.AREA,
    frame: FrameOption = 0,
    as_json: AsJson = False,
) -> None:
    """Mark the blurry regions of pictures. A folder's tree is mirrored."""
    from evenblur.files import mirror, open_path, write_whole
    from evenblur.media.encode import encode
    from evenblur.operations import mask as operation
    from evenblur.store.library import Library

    options = operation.MaskOptions(
        model=model, version=version, output=output, min_confidence=min_confidence, area=area
    )
    library = Library()
    library.mask(model, version)
    targets = dict(mirror(paths, destination, ".json" if output == "regions" else ".png"))

    def work(path: Path) -> dict[str, Any]:
        with open_path(path) as media:
            result = operation.mask(media.frame(frame, colour=True), library, options)
        if isinstance(result, operation.Regions):
            write_whole(targets[path], result.model_dump_json().encode())
        else:
            write_whole(targets[path], encode(result, "png"))
        return {"output": str(targets[path])}

    present(each_file(list(targets), work, "Masking"), ["output"], as_json=as_json)
