"""A folder tree."""

import math
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from evenblur.archive.item import (
    HIDDEN,
    LINKED_TWICE,
    NOT_A_FILE,
    Item,
    ItemError,
    gap,
    skipped,
    unreadable,
)
from evenblur.archive.sources.source import Access, Outage, Source

SETTLE_SECONDS = 2.0  # a following scan leaves a file alone until it has been still for this long


class Folder(Source):
    lists_arrivals_alone = False

    def __init__(self, access: Access) -> None:
        super().__init__(access)
        self._root = Path(access.address)
        self._oldest = time.mktime(access.since.timetuple()) if access.since else -math.inf

    def items(self) -> Iterator[Item]:
        self._await_root()
        trees = {self._root}
        folders = [""]
        while folders:
            folder = folders.pop()
            try:
                with os.scandir(self._root / folder) as entries:
                    for entry in entries:
                        name = folder + entry.name
                        if entry.name.startswith("."):
                            yield Item(name, problem=skipped(HIDDEN, "It is hidden."))
                        elif not _is_folder(entry):
                            yield from self._file(name, entry)
                        elif _claim(entry, trees):
                            folders.append(f"{name}/")
                        else:
                            detail = "It leads to a folder that is listed already, or above one."
                            yield Item(name, problem=skipped(LINKED_TWICE, detail))
            except OSError as error:
                yield gap(folder, f"This folder can't be listed: {error.strerror}.")

    def arrivals(self) -> Iterator[Item]:
        return self.items()

    @contextmanager
    def open(self, item: Item) -> Iterator[BinaryIO]:
        path = self._root / item.name
        try:
            try:
                file = path.open("rb")
            except OSError:
                self._await_root()
                file = path.open("rb")
            with file:
                yield file
        except OSError as error:
            raise ItemError(_cant_read(error)) from error

    def _file(self, name: str, entry: os.DirEntry[str]) -> Iterator[Item]:
        try:
            status = entry.stat()
        except OSError as error:
            yield Item(name, problem=unreadable(_cant_read(error)))
            return
        if not stat.S_ISREG(status.st_mode):
            yield Item(name, problem=skipped(NOT_A_FILE, "It is not a regular file."))
            return
        too_old = status.st_mtime < self._oldest
        unsettled = self.access.follow and 0 <= time.time() - status.st_ctime < SETTLE_SECONDS
        if not too_old and not unsettled:
            # The change time gives away a replacement that has the same size and date.
            stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
            yield Item(name, stamp, status.st_size)

    def _await_root(self) -> None:
        outage = Outage(self.access)
        while not os.path.isdir(self._root):  # noqa: PTH112 (Path's raises on a stale mount)
            outage.wait("is not there")


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself, say
        return False


def _claim(entry: os.DirEntry[str], trees: set[Path]) -> bool:
    """Whether to enter a folder. `trees` holds the root, and the targets of links entered."""
    target = Path(entry.path).resolve()
    if target in trees:
        return False
    if entry.is_symlink():
        leads_up = any(target in above.resolve().parents for above in Path(entry.path).parents)
        if leads_up or not trees.isdisjoint(target.parents):
            return False
        trees.add(target)
    return True


def _cant_read(error: OSError) -> str:
    return f"The file can't be read: {error.strerror}."
