"""People's marks of keep or retake: what to ask them next, and the labels that come of it.

A mark belongs to the content that was seen. It counts only while the item's result is of that.
"""

import csv
import io
import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import IO, Literal
from zipfile import ZipFile

from pydantic import BaseModel, Field

from evenblur.archive.database import legible
from evenblur.archive.reports.digest import BLURRY, USABLE
from evenblur.archive.reports.pictures import Location, locate
from evenblur.archive.reports.rows import Row, find_rows
from evenblur.archive.sources.folder import without_change_time
from evenblur.errors import BadParameterError, EvenblurError, UnavailableError
from evenblur.files import csv_cell
from evenblur.media.encode import encode

Label = Literal["keep", "retake"]

COLUMNS = ("file", "label", "frame", "group")
TABLE_NAME = "labels.csv"

_STANDING = """
    marks CROSS JOIN items ON items.id = marks.item_id CROSS JOIN results ON results.id = latest
    WHERE marks.stamp = substr(results.stamp, 1, length(marks.stamp))
      AND results.status = 'scored' AND NOT gone
"""
_UNMARKED = f"item_id NOT IN (SELECT marks.item_id FROM {_STANDING})"
_OTHERWISE_UNUSABLE = "+status = 'scored' AND reason NOT IN ('', 'defocus', 'motion')"


class Review(BaseModel):
    keep: int = Field(description="How many pictures have that mark.")
    retake: int
    items: list[Row] = Field(description="Those with no mark, the most doubtful first.")


@dataclass(frozen=True)
class Mark:
    item: int
    location: Location
    frame: int
    label: Label
    study: str | None

    @property
    def packed_name(self) -> str:
        return f"pictures/{self.item}-{self.frame}.png"


def next_review(database: sqlite3.Connection, limit: int) -> Review:
    """By turns from each side of the limit, moving away from it; then those with other faults."""

    def unmarked(condition: str, order: str, count: int) -> list[Row]:
        return find_rows(database, f"{condition} AND {_UNMARKED}", order=order, limit=count)

    sides = zip_longest(unmarked(USABLE, "blur DESC", limit), unmarked(BLURRY, "blur", limit))
    rows = [row for row in chain.from_iterable(sides) if row][:limit]
    rows += unmarked(_OTHERWISE_UNUSABLE, "item_id", limit - len(rows))
    labels = Counter(label for (label,) in database.execute(f"SELECT label FROM {_STANDING}"))
    return Review(keep=labels["keep"], retake=labels["retake"], items=rows)


def set_mark(
    database: sqlite3.Connection, item: int, frame: int | None, label: Label | None
) -> None:
    """With no `frame`, it is the one that the item's blur describes. No `label` removes it."""
    location = locate(database, item)
    frame = location.frame if frame is None else frame
    if frame >= location.frames:
        raise BadParameterError(f"This item's frames are 0 to {location.frames - 1}.")
    if label is None:
        database.execute("DELETE FROM marks WHERE item_id = ? AND frame = ?", (item, frame))
    else:
        in_folder = location.source.protocol == "folder"
        stamp = without_change_time(location.stamp) if in_folder else location.stamp
        values = (item, frame, stamp, label)
        database.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)", values)


def all_marks(database: sqlite3.Connection) -> list[Mark]:
    query = f"""
        SELECT items.id, frame, label, (SELECT study FROM present WHERE item_id = items.id)
        FROM {_STANDING} ORDER BY items.id, frame
    """
    return [Mark(item, locate(database, item), *rest) for item, *rest in database.execute(query)]


def labels_csv(marks: Sequence[Mark], *, packed: bool = False) -> bytes:
    """A folder's items by their absolute paths. An archive's have no path but their packed one."""
    # Validation holds out whole groups, so one group for everything would leave it nothing.
    grouped = len({mark.study for mark in marks}) > 1
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for mark in marks:
        location = mark.location
        file, frame = mark.packed_name, None
        if location.source.protocol == "folder" and not packed:
            file = str(Path(location.source.address, location.name))
            frame = mark.frame if location.frames > 1 else None
        cells = (legible(file), mark.label, frame, mark.study if grouped else None)
        writer.writerow(map(csv_cell, cells))
    return text.getvalue().encode()


def pack_labels(marks: Sequence[Mark], file: IO[bytes]) -> None:
    """Write a ZIP of the CSV and of each marked frame, losslessly."""
    with ZipFile(file, "w") as archive:
        archive.writestr(TABLE_NAME, labels_csv(marks, packed=True))
        for mark in marks:
            try:
                archive.writestr(mark.packed_name, encode(mark.location.fetch(mark.frame), "png"))
            except EvenblurError as error:
                raise UnavailableError(
                    f"Item {mark.item}: {error} If it was deleted, run the scan again first."
                ) from error
