"""Finding files: the one walk through a folder, for commands, data sets and scans."""

import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from evenblur.errors import NoFileError
from evenblur.media.reader import SUFFIXES
from evenblur.progress import say

NoContent = Literal["folder", "hidden", "linked-twice", "not-a-file"]


class Found(NamedTuple):
    name: str
    """Relative to the root. A folder's ends in `/`, and the root's is empty."""
    state: os.stat_result | NoContent | OSError
    """A regular file's status, or else why there is nothing to read."""

    @property
    def is_unlisted(self) -> bool:
        """Whether this is a folder that can't be listed."""
        return isinstance(self.state, OSError) and self.name[-1:] in ("", "/")


def walk(root: Path) -> Iterator[Found]:
    """Everything under a folder, in no set order. It opens no file, and no fault stops it.

    Links are followed, unless they would list a folder twice or lead above themselves.
    """
    trees = {root.resolve()}
    folders = [""]
    while folders:
        folder, subfolders = folders.pop(), []
        try:
            with os.scandir(root / folder) as entries:
                for entry in entries:
                    if entry.name.startswith("."):
                        yield Found(folder + entry.name, "hidden")
                    elif _is_folder(entry):
                        subfolders.append(folder + entry.name)
                    else:
                        yield Found(folder + entry.name, _state(entry))
            for name in sorted(subfolders):  # Of two links to one folder, the same always wins.
                if _claim(root / name, trees):
                    folders.append(f"{name}/")
                else:
                    yield Found(name, "linked-twice")
        except OSError as error:
            yield Found(folder, error)
        else:
            yield Found(folder, "folder")


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself, say
        return False


def _state(entry: os.DirEntry[str]) -> os.stat_result | NoContent | OSError:
    try:
        status = entry.stat()
    except OSError as error:
        return error
    return status if stat.S_ISREG(status.st_mode) else "not-a-file"


def _claim(folder: Path, trees: set[Path]) -> bool:
    """Whether to enter a folder. `trees` holds the root, and the targets of links entered."""
    target = folder.resolve()
    if target in trees:
        return False
    if folder.is_symlink():
        leads_up = any(target in above.resolve().parents for above in folder.parents)
        if leads_up or any(_reaches(tree, target) for tree in trees.intersection(target.parents)):
            return False
        trees.add(target)
    return True


def _reaches(tree: Path, folder: Path) -> bool:
    return not any(part.startswith(".") for part in folder.relative_to(tree).parts)


def is_picture_name(name: str) -> bool:
    """False for strays such as `Thumbs.db` and `._a.jpg`.

    Archives store DICOM under no suffix, or under a UID, which ends in digits.
    """
    suffix = Path(name).suffix.lower()
    if name.startswith(".") or name.upper() in ("DICOMDIR", "LICENSE", "README"):
        return False
    return suffix in SUFFIXES or not suffix or suffix[1:].isdigit()


def find_pictures(folder: Path) -> list[Path]:
    """A data set's pictures, sorted. A subfolder that can't be listed is named and left out."""
    pictures = []
    for found in _candidates(folder):
        if isinstance(found.state, OSError) and not found.name:
            raise found.state
        if found.is_unlisted:
            say(f"Left out {str(folder / found.name)!r}, which can't be listed.")
        else:
            pictures.append(folder / found.name)
    return pictures


def expand(paths: Sequence[Path]) -> list[tuple[Path, Path]]:
    """Each file named or found in a folder, with its path relative to what was named.

    A folder that can't be listed is among them, so that it fails in its turn as a bad file does.
    """
    files = []
    for path in paths:
        if path.is_dir():
            files += [
                (path / each.name, Path(each.name or path.resolve().name))
                for each in _candidates(path)
            ]
        else:
            files.append((path, Path(path.name)))
    if not files:
        raise NoFileError(f"There are no pictures in {', '.join(map(str, paths))}.")
    return files


def _candidates(folder: Path) -> list[Found]:
    wanted = (
        found
        for found in walk(folder)
        if found.is_unlisted
        or (not isinstance(found.state, str) and is_picture_name(found.name.rpartition("/")[2]))
    )
    return sorted(wanted, key=lambda found: found.name.split("/"))
