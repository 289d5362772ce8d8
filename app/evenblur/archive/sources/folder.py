"""A folder tree."""

import math
import os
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
    empty,
    gap,
    skipped,
    unreadable,
)
from evenblur.archive.sources.source import ItemSource, Outage, SourceConfig
from evenblur.files.finding import Found, walk

SETTLE_SECONDS = 2.0  # a following scan leaves a file alone until it has been still for this long
SKIPPED = {
    "hidden": skipped(HIDDEN, "It is hidden."),
    "linked-twice": skipped(
        LINKED_TWICE, "It leads to a folder that is listed already, or above one."
    ),
    "not-a-file": skipped(NOT_A_FILE, "It is not a regular file."),
}
NOTHING_THERE = "It holds no files. Is a disk not mounted there?"


class Folder(ItemSource):
    lists_arrivals_alone = False

    def __init__(self, config: SourceConfig) -> None:
        super().__init__(config)
        self._root = Path(config.address)
        self._oldest = time.mktime(config.since.timetuple()) if config.since else -math.inf

    def items(self) -> Iterator[Item]:
        self._await_root()
        # A bare mount point looks like any empty folder, and a link into one like any broken link.
        folders, filled = set[str](), set[str]()
        for found in walk(self._root):
            if found.state == "folder":
                folders.add(found.name)
                continue
            yield from self._item(found)
            if isinstance(found.state, os.stat_result):
                filled.add(_parent(found.name))
            elif isinstance(found.state, OSError) and not found.is_unlisted:
                folders.add(f"{found.name}/")
        yield from map(self._empty, _outermost_empty(folders, filled))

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

    def stamp_of(self, name: str) -> str:
        try:
            return _stamp((self._root / name).stat())
        except OSError as error:
            raise ItemError(_cant_read(error)) from error

    def _item(self, found: Found) -> Iterator[Item]:
        name, state = found
        if isinstance(state, os.stat_result):
            yield from self._file(name, state)
        elif isinstance(state, str):
            yield Item(name, problem=SKIPPED[state])
        elif found.is_unlisted:
            yield gap(name, f"This folder can't be listed: {state.strerror}.")
        else:
            yield Item(name, problem=unreadable(_cant_read(state)))

    def _empty(self, folder: str) -> Item:
        if folder:
            return empty(folder, f"{NOTHING_THERE} If it was emptied on purpose, remove it.")
        # A following scan may be waiting for its first file.
        return (empty if self.config.follow else gap)(folder, NOTHING_THERE)

    def _file(self, name: str, status: os.stat_result) -> Iterator[Item]:
        too_old = status.st_mtime < self._oldest
        unsettled = self.config.follow and 0 <= time.time() - status.st_ctime < SETTLE_SECONDS
        if not too_old and not unsettled:
            yield Item(name, _stamp(status), status.st_size)

    def _await_root(self) -> None:
        outage = Outage(self.config)
        while not os.path.isdir(self._root):  # noqa: PTH112 (Path's raises on a stale mount)
            outage.wait("is not there")


def without_change_time(stamp: str) -> str:
    """The start of a file's stamp, which a new owner or new permissions leave as it is."""
    return stamp[: stamp.rindex(":") + 1]


def _stamp(status: os.stat_result) -> str:
    """The change time gives away a replacement that has the same size and date."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _outermost_empty(folders: set[str], filled: set[str]) -> list[str]:
    """Those of `folders` with no file at any depth, where `filled` ones hold a file themselves."""
    occupied = set[str]()
    for folder in filled:
        while folder not in occupied:
            occupied.add(folder)
            folder = _parent(folder)
    return sorted(each for each in folders - occupied if not each or _parent(each) in occupied)


def _parent(name: str) -> str:
    """The folder that holds a file or folder. The root is its own."""
    return name[: name.rfind("/", 0, -1) + 1]


def _cant_read(error: OSError) -> str:
    return f"The file can't be read: {error.strerror}."
