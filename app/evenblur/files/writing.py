"""Writing files: what may be replaced, and how a file comes to be there whole."""

import csv
import io
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from evenblur.errors import BadParameterError

SQLITE_SIGNATURE = b"SQLite format 3\0"
SQLITE_SIDE_FILE = re.compile(r"-(wal|shm|journal)$")
# A spreadsheet that is set to split at semicolons or tabs doesn't see our quotes, so for it a cell
# also starts after one of those, and after a line break.
FORMULA_START = re.compile(r'^(?=[\t\r])|(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@])')


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path], *, replace: bool) -> None:
    """Refuse, before any work, outputs that can't be written or that would lose something.

    `replace` is for a file that the user named in full, and for `--overwrite`. Even then, no
    input and no database is replaced.
    """
    outputs = list(outputs)
    present = [path for path in outputs if os.path.lexists(path)]
    sources = set(map(_identity, inputs)) - {None} if present else set()
    for path in present:
        if _identity(path) in sources:
            raise BadParameterError(f"{path} is an input. Choose another place.")
        if path.is_dir():
            raise BadParameterError(f"{path} is a folder. Choose another place.")
    for path in outputs:
        _check_place(path, replace=replace)
    for folder in {path.parent for path in outputs if not _is_stream(path)}:
        check_folder(folder)


def check_folder(folder: Path) -> None:
    """Refuse a folder that can be neither written to nor made."""
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise BadParameterError(f"{nearest} is not a folder that you can write to.")


@contextmanager
def whole_file(path: Path, *, replace: bool = True) -> Iterator[BinaryIO]:
    """A file to write, of which a reader, a kill or a full disk leaves all or nothing."""
    if replace and _is_stream(path):
        with path.open("wb") as stream:
            yield stream
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            with suppress(OSError):  # A private file stays private, where the disk has modes.
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _check_place(path, replace=replace)  # Another program may have taken the name by now.
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes | memoryview, *, replace: bool = True) -> None:
    with whole_file(path, replace=replace) as file:
        file.write(data)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(csv_cell, row) for row in (header, *rows))
    write_whole(path, text.getvalue().encode(errors="surrogateescape"))


def csv_cell(value: object) -> object:
    """Keep a spreadsheet from reading text as a formula. Doing so twice changes nothing more."""
    return FORMULA_START.sub("'", value) if isinstance(value, str) else value


def _check_place(path: Path, *, replace: bool) -> None:
    if _is_database(path) or _is_database(Path(SQLITE_SIDE_FILE.sub("", str(path)))):
        raise BadParameterError(f"{path} belongs to a database. Choose another place.")
    if not replace and os.path.lexists(path):
        raise BadParameterError(f"{path} exists. Choose another place, or add --overwrite.")


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(SQLITE_SIGNATURE)) == SQLITE_SIGNATURE


def _is_stream(path: Path) -> bool:
    """A pipe or a device such as `/dev/null` is written to, and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def _identity(path: Path) -> tuple[int, int] | None:
    """What is the same for a file under all its names: links, mounts, and upper or lower case."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
