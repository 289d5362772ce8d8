"""`evenblur equalize`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from evenblur import defaults
from evenblur.cli.arguments import FrameOption, Output, Overwrite, Paths, expand_options
from evenblur.cli.output import each_file, present, print_table
from evenblur.defaults import ImageFormat
from evenblur.errors import EvenblurError
from evenblur.operations.options import EqualizeOptions
from evenblur.progress import say

OUTCOMES = ("equalized", "already-blurrier", "unreachable", "error")


@expand_options("format")
def equalize(
    paths: Paths,
    output: Output,
    options: EqualizeOptions,
    format: Annotated[
        ImageFormat | None, Option(help="By default png, or what the output file's name says.")
    ] = None,
    frame: FrameOption = None,
    overwrite: Overwrite = False,
) -> None:
    """Bring pictures to one level of blur.

    A folder's tree is mirrored under -o, with each file's figures in equalize.csv.
    """
    from evenblur.cli import places
    from evenblur.cli.equalize_table import FIGURES, EqualizeTable
    from evenblur.files import read_still, write_whole
    from evenblur.media.encode import encode
    from evenblur.operations import equalize as operation
    from evenblur.store.library import Library

    library = Library()
    library.profile(options.profile, options.version)
    formats = {format: places.IMAGE_SUFFIXES[format]} if format else places.IMAGE_SUFFIXES
    named = places.names_a_file(paths, output)
    format = places.format_of(output, formats) if named else format or defaults.FORMAT
    targets = places.targets_for(paths, output, formats[format][0], overwrite=overwrite)
    table = None if named else EqualizeTable(output, targets, overwrite=overwrite)
    options = options.model_copy(update={"format": format})

    def work(path: Path) -> dict[str, Any]:
        result = operation.equalize(read_still(path, frame), library, options)
        figures = {name: getattr(result, name) for name in FIGURES}
        picture = encode(result.frame, options.format)
        with table.replacing(path, figures) if table else nullcontext():
            write_whole(targets[path], picture, replace=named or overwrite)
        return figures

    results = each_file(list(targets), work, "Equalizing")
    if table is None:
        present(results, FIGURES, as_json=False)
        return
    # Closing waits for the files under way, so that they have their rows after Ctrl-C too.
    with table.recording(), closing(results):
        for path, result in results:
            if isinstance(result, EvenblurError):
                table.add_error(path, result)
    say(f"Each file's figures are in {table.path}")
    _print_summary(table.rows)
    if any(row["status"] == "error" for row in table.rows):
        raise Exit(1)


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
