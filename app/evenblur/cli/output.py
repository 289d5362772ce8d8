"""Working through files, and printing their results."""

import json
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from typer import Exit

from evenblur.errors import EvenblurError
from evenblur.progress import say, track

Result = TypeVar("Result")

TABLE_ROWS = 500  # a longer table is printed in blocks, as its rows come


def each_file(
    files: Sequence[Path], work: Callable[[Path], Result], description: str
) -> Generator[tuple[Path, Result | EvenblurError], None, None]:
    """Work on all cores, in order. A bad file is named on standard error and yields its error."""
    from evenblur.parallel import parallel_map

    def attempt(path: Path) -> tuple[Path, Result | EvenblurError | OSError]:
        try:
            return path, work(path)
        except (EvenblurError, OSError) as error:
            return path, error

    for path, result in track(parallel_map(attempt, files), description, len(files)):
        yield path, failure(path, result) if isinstance(result, EvenblurError | OSError) else result


def failure(path: Path, error: EvenblurError | OSError) -> EvenblurError:
    """Name a bad file on standard error, and give the error to stand for its result."""
    if isinstance(error, OSError):
        error = EvenblurError(error.strerror)
    say(f"{printable(path)}: {error}")
    return error


def present(
    results: Iterable[tuple[Path, Mapping[str, Any] | EvenblurError]],
    columns: Sequence[str],
    *,
    as_json: bool,
) -> None:
    """Print files' results as JSON lines, or `columns` of them as a table. Exit 1 if any failed."""
    rows, failed = [], False
    for path, result in results:
        if isinstance(result, EvenblurError):
            failed, result = True, {"error": {"code": result.code, "detail": str(result)}}
        if as_json:
            print(json.dumps({"file": str(path), **result}), flush=True)
        elif "error" not in result:
            rows.append({"file": path, **result})
        if len(rows) == TABLE_ROWS:
            _print_rows(rows, columns)
            rows.clear()
    if rows:
        _print_rows(rows, columns)
    if failed:
        raise Exit(1)


def _print_rows(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> None:
    header = [name for name in ("file", *columns) if any(name in row for row in rows)]
    print_table(header, ([row.get(name) for name in header] for row in rows))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain aligned columns that are never cut, so that `grep` and `sort` work on them."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def printable(value: object) -> str:
    """A value as one line of text, with no control characters for a terminal to obey."""
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = f"{value:.3f}" if isinstance(value, float) else str(value)
    return text if text.isprintable() else repr(text)[1:-1]
