"""Where a command's results go, and in which format."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from evenblur.defaults import ImageFormat
from evenblur.errors import BadParameterError
from evenblur.files import check_outputs, expand, find_pictures
from evenblur.media.reader import SUFFIXES

Format = TypeVar("Format", bound=str)

IMAGE_SUFFIXES: dict[ImageFormat, tuple[str, ...]] = {
    "png": (".png",),
    "tiff": (".tif", ".tiff"),
    "jpeg": (".jpg", ".jpeg"),
}


def names_a_file(paths: Sequence[Path], output: Path) -> bool:
    """Whether `output` is the one result's full name, and not a folder for the results."""
    return len(paths) == 1 and not paths[0].is_dir() and bool(output.suffix) and not output.is_dir()


def format_of(file: Path, formats: Mapping[Format, Sequence[str]]) -> Format:
    """The one of `formats` that a file's suffix names."""
    for format, suffixes in formats.items():
        if file.suffix.lower() in suffixes:
            return format
    endings = ", ".join(suffix for suffixes in formats.values() for suffix in suffixes)
    raise BadParameterError(f"The name {file} doesn't fit the format. End it in {endings}.")


def targets_for(
    paths: Sequence[Path], output: Path, suffix: str, *, overwrite: bool
) -> dict[Path, Path]:
    """Each input's result, checked for what it would replace."""
    named = names_a_file(paths, output)
    targets = {paths[0]: output} if named else mirror(paths, output, suffix)
    check_outputs(targets.values(), targets, replace=named or overwrite)
    return targets


def check_figures(output: Path, names: Iterable[str], data_set: Path, *, overwrite: bool) -> None:
    """Check the places of the figures and tables that a command makes from a data set."""
    check_outputs((output / name for name in names), find_pictures(data_set), replace=overwrite)


def mirror(paths: Sequence[Path], output: Path, suffix: str) -> dict[Path, Path]:
    """Give each input a place of its own under `output`.

    Several folders keep their names. Inputs of one name keep the folders that tell them apart,
    and those that differ only in suffix keep that: `a.jpg.png`.
    """
    places, origins = {}, {}
    for path in paths:
        if path.is_dir() and output.resolve().is_relative_to(path.resolve()):
            raise BadParameterError(f"{output} is within the input {path}. Choose another place.")
        root = path.resolve() if path.is_dir() else path.parent.resolve()
        prefix = root.name if path.is_dir() and len(paths) > 1 else ""
        for source, relative in expand([path]):
            places[source], origins[source] = prefix / relative, root / relative

    if clashes := _clashes(places):
        common = os.path.commonpath([origins[source].parent for source in clashes])
        places |= {source: origins[source].relative_to(common) for source in clashes}
    # Some disks don't tell upper from lower case.
    same_stem = _clashes({key: str(place.with_suffix("")).lower() for key, place in places.items()})
    targets = {
        source: output / place.with_name(place.name + suffix)
        if source in same_stem or place.suffix.lower() not in SUFFIXES
        else output / place.with_suffix(suffix)
        for source, place in places.items()
    }
    if clashes := _clashes(targets):
        raise BadParameterError(f"Several inputs would become {targets[min(clashes)]}. Rename one.")
    return targets


def _clashes(places: Mapping[Path, Path | str]) -> set[Path]:
    """The inputs that share their place with another."""
    uses = Counter(places.values())
    return {source for source, place in places.items() if uses[place] > 1}
