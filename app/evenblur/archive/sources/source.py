"""What every source offers."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from typing import BinaryIO, ClassVar

from evenblur.archive import deadline
from evenblur.archive.item import Finding, Item, ItemProblem
from evenblur.errors import ArchiveError
from evenblur.progress import say

FIRST_PAUSE = 0.25  # seconds before a second try; it doubles with each one
LONGEST_PAUSE = 15.0  # seconds


@dataclass(frozen=True)
class SourceConfig:
    """Which source to read, and how. It travels to workers, so it holds no credentials."""

    protocol: str
    address: str
    since: date | None = None
    all_classes: bool = False
    follow: bool = False
    patience: float = 0
    """Seconds to wait for a source that has gone away."""


class ItemSource(ABC):
    lists_arrivals_alone: ClassVar[bool] = True
    """False where `arrivals` lists everything, so that what it lacks is gone."""

    def __init__(self, config: SourceConfig) -> None:
        self.config = config

    @abstractmethod
    def items(self) -> Iterator[Item]:
        """Everything, with a `gap` for each part that can't be listed. Repeats do no harm."""

    @abstractmethod
    def arrivals(self) -> Iterator[Item]:
        """At least what is new or changed since the last listing."""

    @abstractmethod
    def open(self, item: Item) -> AbstractContextManager[BinaryIO]:
        """The item as a seekable file. Raises `ItemError`, or `ArchiveError` to stop the scan."""

    def stamp_of(self, name: str) -> str:
        """The stamp that a listing would give an item now. Raises as `open` does."""
        return ""

    def overlooked(self, names: Iterable[str]) -> Iterator[Item]:
        """Look again for what a whole listing lacked, before it counts as gone."""
        return iter(())

    def screen(self, item: Item) -> ItemProblem | None:
        """A reason not to fetch the item, where the listing couldn't tell."""
        return None

    def write_back(self, item: Item, finding: Finding) -> bool:
        """Store a finding in the source. False if the item has been deleted."""
        raise NotImplementedError

    def page_of(self, study_uid: str) -> str | None:
        """The address of the source's own web page for a study."""
        return None

    def close(self) -> None:  # noqa: B027
        """Drop any connections."""


class Outage:
    """The waits between tries to reach a source, up to the patience."""

    def __init__(self, config: SourceConfig, *, quiet: bool = False) -> None:
        self._config = config
        self._quiet = quiet
        self._end: float | None = None
        self._pause = FIRST_PAUSE

    def wait(self, fault: str, at_least: float = 0, *, excused: bool = True) -> None:
        """A wait that is `excused` doesn't count against the deadline of the item in hand."""
        now = time.monotonic()
        if self._end is None:
            self._end = now + self._config.patience
        if now + at_least >= self._end:
            raise ArchiveError(
                f"{self._config.address} {fault}. Check the address; "
                "run the scan again when it is back."
            )
        pause = min(max(self._pause, at_least), self._end - now)
        deadline.check()
        if excused:
            deadline.renew(pause)
        if not self._quiet and pause > FIRST_PAUSE:
            say(f"{self._config.address} {fault}. Waiting for it.")
            self._quiet = True
        time.sleep(pause)
        self._pause = min(2 * self._pause, LONGEST_PAUSE)
