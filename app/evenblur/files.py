"""Users' files: finding, reading and writing them."""

import csv
import io
import os
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from evenblur.errors import BadParameterError, EvenblurError, NoFileError
from evenblur.media.frame import Frame
from evenblur.media.reader import SUFFIXES, Media, open_media
from evenblur.settings import settings


def is_picture_name(name: str) -> bool:
    """False for strays such as `Thumbs.db` and `._a.jpg`.

    Archives store DICOM under no suffix, or under a UID, which ends in digits.
    """
    suffix = Path(name).suffix.lower()
    if name.startswith(".") or name.upper() in ("DICOMDIR", "LICENSE", "README"):
        return False
    return suffix in SUFFIXES or not suffix or suffix[1:].isdigit()


def find_pictures(folder: Path) -> list[Path]:
    """The pictures under a folder, sorted. Links are followed, except back to a parent."""
    return list(_walk(folder, frozenset()))


def _walk(folder: Path, parents: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in parents:
        return
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            if not path.name.startswith("."):
                yield from _walk(path, parents | {real})
        elif is_picture_name(path.name):
            yield path


def expand(paths: Sequence[Path]) -> list[tuple[Path, Path]]:
    """Each file named or found in a folder, with its path relative to what was named."""
    found = []
    for path in paths:
        if path.is_dir():
            found += [(file, file.relative_to(path)) for file in find_pictures(path)]
        else:
            found.append((path, Path(path.name)))
    if not found:
        raise NoFileError(f"There are no pictures in {', '.join(map(str, paths))}.")
    return found


def mirror(paths: Sequence[Path], output: Path, suffix: str) -> list[tuple[Path, Path]]:
    """Pair each input with its place under `output`. No input or other output is overwritten.

    A single file goes to `output` itself if that has a suffix and is not a folder.
    """
    if len(paths) == 1 and not paths[0].is_dir() and output.suffix and not output.is_dir():
        pairs = [(paths[0], output)]
    else:
        pairs = mirror_tree(paths, output, suffix)
    sources = {source.resolve() for source, _ in pairs}
    uses = Counter(target for _, target in pairs)
    for target, count in uses.items():
        if target.resolve() in sources:
            raise BadParameterError(f"{target} is an input. Choose another place with -o.")
        if count > 1:
            raise BadParameterError(f"Several inputs would become {target}. Name their folders.")
    return pairs


def mirror_tree(paths: Sequence[Path], output: Path, suffix: str) -> list[tuple[Path, Path]]:
    """Several folders keep their names. Inputs that differ only in suffix keep it: `a.jpg.png`."""
    pairs = []
    for path in paths:
        if path.is_dir() and output.resolve().is_relative_to(path.resolve()):
            raise BadParameterError(f"{output} is within the input {path}. Choose another -o.")
        root = output / path.resolve().name if path.is_dir() and len(paths) > 1 else output
        pairs += [(source, root / relative) for source, relative in expand([path])]
    stems = Counter(str(target.with_suffix("")).lower() for _, target in pairs)
    return [
        (source, target.with_suffix(suffix))
        if stems[str(target.with_suffix("")).lower()] == 1 and target.suffix.lower() in SUFFIXES
        else (source, target.with_name(target.name + suffix))
        for source, target in pairs
    ]


@contextmanager
def open_path(path: Path) -> Iterator[Media]:
    with path.open("rb") as file, open_media(file, max_pixels=settings().max_pixels) as media:
        yield media


def read_frame(path: Path, index: int = 0) -> Frame:
    """A fully decoded frame, for data sets: an error names the file."""
    try:
        with open_path(path) as media:
            return media.frame(index, colour=True)
    except EvenblurError as error:
        raise type(error)(f"{path}: {error}") from error


def write_whole(path: Path, data: bytes | memoryview) -> None:
    """Write a file so that a reader, or a kill, finds all of it or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(4)}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(csv_cell, row) for row in (header, *rows))
    write_whole(path, text.getvalue().encode(errors="surrogateescape"))


def csv_cell(value: object) -> object:
    """Keep a spreadsheet from reading text as a formula."""
    if isinstance(value, str) and (
        value[:1] in ("\t", "\r") or value.lstrip()[:1] in tuple("=+-@")
    ):
        return f"'{value}"
    return value
