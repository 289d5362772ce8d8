"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from evenblur.defaults import (
    AreaMode,
    RegionChoice,
)

Paths = Annotated[list[Path], Argument(exists=True, help="Files, or folders to search.")]
Folder = Annotated[Path, Argument(exists=True, file_okay=False, metavar="DIR")]
Output = Annotated[Path, Option("--output", "-o", help="Where to write.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]
AreaOption = Annotated[AreaMode, Option(help="auto: only the valid area; full: every pixel.")]
FrameOption = Annotated[
    int | None, Option(min=0, help="The frame to take; a video or multi-frame file needs one.")
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace files that are in the output folder already.")
]
Version = Annotated[int | None, Option(min=1, help="By default the active version.")]
Figures = Annotated[Path | None, Option(file_okay=False, help="Draw figures into this folder.")]
MaxBlur = Annotated[float | None, Option(help="The most blur that is sharp, in pixels.")]
MinSharpFraction = Annotated[float | None, Option(help="The least sharp fraction that is usable.")]
Measures = Annotated[str | None, Option(help="Such as sigma,crete; by default all.")]
SigmaModel = Annotated[str, Option(help="The sigma model.")]
TextureModel = Annotated[
    str | None, Option(help="The texture model; by default materials, or EVENBLUR_TEXTURE_MODEL.")
]
MaskModel = Annotated[str, Option(help="The mask model.")]
Region = Annotated[RegionChoice, Option(help="sharp: only the regions that the mask finds sharp.")]
Clustering = Annotated[
    str, Option(help="How colours are grouped, for seeds and run lengths: k-means or mean-shift.")
]
Every = Annotated[int, Option(help="Score one frame in this many of a video.")]
Best = Annotated[int, Option(help="How many of a video's best frames to list.")]
MinGap = Annotated[float, Option(help="The least seconds between those.")]
Name = Annotated[str, Option(help="The name to store the result under.")]
Seed = Annotated[int, Option(min=0, help="The same seed and data give the same model.")]
Into = Annotated[Path | None, Option(help="Write here, not to the models directory.")]
Credit = Annotated[str, Option(help="The data's name and authors, for the manifest.")]
Terms = Annotated[str, Option(help="The data's terms of use, for the manifest.")]

UNSTATED = "not stated"


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, so that the rest take the operation's defaults."""
    return {name: value for name, value in options.items() if value is not None}


Labels = Annotated[
    Path,
    Argument(
        exists=True,
        help="DIR/{sharp,blurry}/[<group>/], or a CSV with the columns file, label (keep or "
        "retake), and optionally frame and group.",
    ),
]
