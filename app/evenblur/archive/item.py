"""What a source lists: items, and the reasons why some get no score."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

# Codes that only scans use. The rest are those of `evenblur.errors`.
UNLISTED = "unlisted"
EMPTY = "empty"  # never stored: the ledger makes it UNLISTED, or drops it
UNREADABLE = "unreadable"
CRASHED = "crashed"
OUT_OF_MEMORY = "out-of-memory"
TIMED_OUT = "timed-out"
OTHER_CLASS = "other-class"
NOT_A_FILE = "not-a-file"
HIDDEN = "hidden"
LINKED_TWICE = "linked-twice"
# These say nothing of the item itself, so it may go otherwise another time.
PASSING_FAULTS = (UNLISTED, UNREADABLE, CRASHED, OUT_OF_MEMORY, TIMED_OUT)


@dataclass(frozen=True)
class ItemProblem:
    """Why an item has no score."""

    status: Literal["error", "skipped"]
    code: str
    detail: str


class ItemError(Exception):
    """A failure that costs one item or request alone. The scan goes on."""


@dataclass(frozen=True)
class Item:
    """A file or a DICOM instance."""

    name: str
    """Relative to the source's root: a path, or `study/series/instance` as UIDs."""
    stamp: str = ""
    """Differs whenever the content does."""
    size: int = 0
    """In bytes, roughly."""
    handle: str = ""
    """What the source fetches it by, if not by name. Never stored."""
    problem: ItemProblem | None = None


class Finding(NamedTuple):
    """What is written back of an item."""

    verdict: str | None
    usable: bool
    reason: str | None
    """Why it is not usable: a score's reason, or an error's code."""


def skipped(code: str, detail: str) -> ItemProblem:
    return ItemProblem("skipped", code, detail)


def passing_fault(code: str, detail: object) -> ItemProblem:
    return ItemProblem("error", code, f"{detail} The next scan tries again.")


def unreadable(detail: object) -> ItemProblem:
    return passing_fault(UNREADABLE, detail)


def empty(prefix: str, detail: str) -> Item:
    """A gap if items were known under `prefix`, where none are to be seen now. Else nothing."""
    return Item(prefix, problem=skipped(EMPTY, detail))


def gap(prefix: str, detail: str) -> Item:
    """Stands for whatever could not be listed among the names that start with `prefix`."""
    return Item(prefix, problem=ItemProblem("error", UNLISTED, detail))
