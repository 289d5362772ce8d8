"""`evenblur equalize`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from evenblur import defaults
from evenblur.cli.arguments import (
    FrameOption,
    Output,
    Paths,
    Version,
)
from evenblur.cli.output import each_file, present, print_table
from evenblur.defaults import (
    ImageFormat,
)
from evenblur.errors import BadParameterError, EvenblurError
from evenblur.progress import say

REPORT = "equalize.csv"
FIGURES = ("status", "before", "after", "added_sigma")
COLUMNS = ("source", "output", "class", *FIGURES, "error")
OUTCOMES = ("equalized", "already-blurrier", "unreachable", "error")
SUFFIXES: dict[ImageFormat, tuple[str, ...]] = {
    "png": (".png",),
    "tiff": (".tif", ".tiff"),
    "jpeg": (".jpg", ".jpeg"),
}


def equalize(
    paths: Paths,
    output: Output,
    profile: Annotated[str, Option(help="One of those in `evenblur models`.")] = defaults.PROFILE,
    version: Version = None,
    format: Annotated[
        ImageFormat | None, Option(help="By default png, or what the output file's name says.")
    ] = None,
    frame: FrameOption = 0,
) -> None:
    """Bring pictures to one level of blur.

    A folder's tree is mirrored under -o, with each file's figures in equalize.csv.
    """
    from evenblur.files import mirror, open_path, write_csv, write_whole
    from evenblur.media.encode import encode
    from evenblur.operations import equalize as operation
    from evenblur.store.library import Library

    library = Library()
    library.profile(profile, version)
    targets = dict(mirror(paths, output, SUFFIXES[format or defaults.FORMAT][0]))
    one_file = output in targets.values()
    format = _format_of(output, format) if one_file else format or defaults.FORMAT
    options = operation.EqualizeOptions(profile=profile, version=version, format=format)

    def work(path: Path) -> dict[str, Any]:
        with open_path(path) as media:
            result = operation.equalize(media.frame(frame, colour=True), library, options)
        write_whole(targets[path], encode(result.frame, options.format))
        return {name: getattr(result, name) for name in FIGURES}

    results = each_file(list(targets), work, "Equalizing")
    if one_file:
        present(results, FIGURES, as_json=False)
        return
    rows = [_row(path, targets[path].relative_to(output), result) for path, result in results]
    write_csv(output / REPORT, COLUMNS, [list(map(row.get, COLUMNS)) for row in rows])
    say(f"Each file's figures are in {output / REPORT}")
    _print_summary(rows)
    if any(row["status"] == "error" for row in rows):
        raise Exit(1)


def _format_of(file: Path, chosen: ImageFormat | None) -> ImageFormat:
    allowed = {chosen: SUFFIXES[chosen]} if chosen else SUFFIXES
    for format, suffixes in allowed.items():
        if file.suffix.lower() in suffixes:
            return format
    endings = ", ".join(suffix for suffixes in allowed.values() for suffix in suffixes)
    raise BadParameterError(f"The name {file} doesn't fit the format. End it in {endings}.")


def _row(source: Path, target: Path, result: dict[str, Any] | EvenblurError) -> dict[str, Any]:
    row = {"source": str(source), "class": target.parts[0] if len(target.parts) > 1 else "."}
    if isinstance(result, EvenblurError):
        return row | {"status": "error", "error": str(result)}
    return row | {"output": target.as_posix()} | result


def _print_summary(rows: Sequence[dict[str, Any]]) -> None:
    classes: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        classes[row["class"]][row["status"]] += 1
    overall = sum(classes.values(), Counter[str]())
    lines = [*classes.items(), ("(all)", overall)] if len(classes) > 1 else classes.items()
    print_table(
        ["class", "files", *OUTCOMES],
        [[name, count.total(), *(count[outcome] for outcome in OUTCOMES)] for name, count in lines],
    )
    if overall["already-blurrier"] and len(classes) > 1:
        say(
            "Already-blurrier pictures keep their own blur, which a classifier can mistake for a "
            "trait of their class. A stronger profile leaves fewer."
        )
