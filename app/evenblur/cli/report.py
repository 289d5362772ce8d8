"""`evenblur report`."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Literal, TextIO

from typer import Argument, Option

from evenblur.cli.arguments import (
    MaxBlur,
)
from evenblur.errors import BadParameterError

ReportFormat = Literal["csv", "json", "jsonl", "html"]

SUFFIXES: dict[ReportFormat, tuple[str, ...]] = {
    "csv": (".csv",),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "html": (".html", ".htm"),
}


def report(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="A scan's database.")],
    format: Annotated[
        ReportFormat | None, Option(help="By default the suffix of -o, or else csv.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="By default standard output.")
    ] = None,
    max_blur: MaxBlur = None,
    skipped: Annotated[bool, Option("--skipped", help="Also list the skipped items.")] = False,
    thumbnails: Annotated[
        bool,
        Option("--thumbnails", help="Put pictures in the page. They may show patient details."),
    ] = False,
) -> None:
    """Show each item's latest result, also while a scan runs."""
    from evenblur.archive import database
    from evenblur.archive.reports import page, tables
    from evenblur.archive.reports.rows import all_rows
    from evenblur.archive.result import judge_stored
    from evenblur.files import check_outputs

    check_outputs([output] if output else [], [file], replace=True)
    chosen = _format_for(output, format)
    if max_blur is not None and not 0 < max_blur < math.inf:
        raise BadParameterError("--max-blur must be a number above 0.")
    if thumbnails and chosen != "html":
        raise BadParameterError("--thumbnails needs --format html.")

    with (
        database.reading(file, copy=max_blur is not None) as connection,
        _opened(output) as stream,
    ):
        if max_blur is not None:
            judge_stored(connection, max_blur)
        if chosen == "html":
            render = page.render_with_pictures if thumbnails else page.render_page
            stream.write(render(connection))
        else:
            shown = (row for row in all_rows(connection) if skipped or row.status != "skipped")
            tables.WRITERS[chosen](shown, stream)


def _format_for(output: Path | None, asked: ReportFormat | None) -> ReportFormat:
    """A suffix that names a format decides, and --format must agree with it."""
    from evenblur.cli.places import format_of

    if output is None or output.suffix.lower() in ("", ".txt"):
        return asked or "csv"
    if asked and not any(output.suffix.lower() in each for each in SUFFIXES.values()):
        return asked
    return format_of(output, {asked: SUFFIXES[asked]} if asked else SUFFIXES)


@contextmanager
def _opened(path: Path | None) -> Iterator[TextIO]:
    """UTF-8, whatever the locale."""
    from evenblur.files import whole_file

    if path and path.is_file():  # A link is written through, and /dev/stdout may be a link.
        is_stdout = os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
        path = None if is_stdout else path.resolve()
    with (
        whole_file(path) if path else nullcontext(sys.stdout.buffer) as file,
        open(file.fileno(), "w", encoding="utf-8", newline="", closefd=False) as text,
    ):
        yield text
