"""`evenblur report`."""

import math
import sys
from pathlib import Path
from typing import Annotated, Literal, TextIO

from typer import Argument, Option

from evenblur.cli.arguments import (
    MaxBlur,
)
from evenblur.errors import BadParameterError

ReportFormat = Literal["csv", "jsonl", "html"]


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
    from evenblur.archive.reports.rows import count_waiting, latest_rows

    chosen = format or (output.suffix.lower()[1:] if output else "")
    if max_blur is not None and not 0 < max_blur < math.inf:
        raise BadParameterError("--max-blur must be a number above 0.")
    if thumbnails and chosen != "html":
        raise BadParameterError("--thumbnails needs --format html.")
    if output and output.resolve() in database.files_of(file):
        raise BadParameterError(f"{output} is the database. Choose another place with -o.")

    with database.reading(file) as connection, _opened(output) as stream:
        rows = latest_rows(connection, max_blur)
        if chosen == "html":
            stream.write(page.render_page(rows, count_waiting(connection), thumbnails=thumbnails))
        else:
            write = tables.write_jsonl if chosen == "jsonl" else tables.write_csv
            write((row for row in rows if skipped or row.outcome.status != "skipped"), stream)


def _opened(path: Path | None) -> TextIO:
    """UTF-8, whatever the locale."""
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
    return open(path or sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=bool(path))
