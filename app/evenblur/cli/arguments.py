"""The arguments and options that several commands take."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_origin

from pydantic.fields import FieldInfo
from typer import Argument, Option

Paths = Annotated[list[Path], Argument(exists=True, help="Files, or folders to search.")]
Folder = Annotated[Path, Argument(exists=True, file_okay=False, metavar="DIR")]
Labels = Annotated[
    Path,
    Argument(
        exists=True,
        help="DIR/{sharp,blurry}/[<group>/], or a CSV with the columns file, label (keep or "
        "retake), and optionally frame and group.",
    ),
]
Output = Annotated[Path, Option("--output", "-o", help="Where to write.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]
FrameOption = Annotated[
    int | None, Option(min=0, help="The frame to take; a video or multi-frame file needs one.")
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace files that are in the output folder already.")
]
Figures = Annotated[Path | None, Option(file_okay=False, help="Draw figures into this folder.")]
MaxBlur = Annotated[float | None, Option(help="The most blur that is sharp, in pixels.")]
Clustering = Annotated[
    str, Option(help="How colours are grouped, for seeds and run lengths: k-means or mean-shift.")
]
Name = Annotated[str, Option(help="The name to store the result under.")]
Seed = Annotated[int, Option(min=0, help="The same seed and data give the same model.")]
Into = Annotated[Path | None, Option(help="Write here, not to the models directory.")]
Credit = Annotated[str, Option(help="The data's name and authors, for the manifest.")]
Terms = Annotated[str, Option(help="The data's terms of use, for the manifest.")]

Command = Callable[..., None]

UNSTATED = "not stated"


def expand_options(*left_out: str) -> Callable[[Command], Command]:
    """Give a command an option for each field of its `options` model, but for those `left_out`.

    The model supplies the names, defaults and help, and validates what the user gave.
    """

    def decorate(command: Command) -> Command:
        parameters = dict(inspect.signature(command).parameters)
        model = parameters.pop("options").annotation
        fields = {name: field for name, field in model.model_fields.items() if name not in left_out}

        @wraps(command)
        def run(**values: Any) -> None:
            given = {name: value for name in fields if (value := values.pop(name)) is not None}
            command(**values, options=model(**given))

        parameters |= {name: _parameter(name, field) for name, field in fields.items()}
        run.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
        run.__annotations__ = {name: each.annotation for name, each in parameters.items()}
        return run

    return decorate


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    """The Typer option for a field. None takes the model's default; a tuple is given as text."""
    is_tuple = get_origin(field.annotation) is tuple
    kind = str if is_tuple else field.annotation
    default = None if is_tuple or field.default_factory else field.default
    option = Option(help=(field.description or "").replace("`", ""))
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )
