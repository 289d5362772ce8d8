"""`evenblur mask`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from evenblur.cli.arguments import AsJson, FrameOption, Overwrite, Paths, expand_options
from evenblur.cli.output import each_file, present
from evenblur.defaults import ImageFormat
from evenblur.operations.options import MaskOptions


@expand_options()
def mask(
    paths: Paths,
    destination: Annotated[Path, Option("-o", metavar="PATH", help="Where to write.")],
    options: MaskOptions,
    frame: FrameOption = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Mark the blurry regions of pictures. A folder's tree is mirrored."""
    from evenblur.cli import places
    from evenblur.files import read_still, write_whole
    from evenblur.media.encode import encode
    from evenblur.operations import mask as operation
    from evenblur.store.library import Library

    library = Library()
    library.mask(options.model, options.version)
    named = places.names_a_file(paths, destination)
    format: ImageFormat = "png"
    if named and options.output == "regions":
        places.format_of(destination, {"json": (".json",)})
    elif named:
        format = places.format_of(destination, places.IMAGE_SUFFIXES)
    suffix = ".json" if options.output == "regions" else ".png"
    targets = places.targets_for(paths, destination, suffix, overwrite=overwrite)

    def work(path: Path) -> dict[str, Any]:
        result = operation.mask(read_still(path, frame), library, options)
        if isinstance(result, operation.Regions):
            data = result.model_dump_json().encode()
        else:
            data = encode(result, format)
        write_whole(targets[path], data, replace=named or overwrite)
        return {"output": str(targets[path])}

    present(each_file(list(targets), work, "Masking"), ["output"], as_json=as_json)
