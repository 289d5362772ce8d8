"""What a report asks of a scan's sources: an item's picture, and a study's own page."""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass

from evenblur.archive.item import Item, ItemError
from evenblur.archive.sources import open_source
from evenblur.archive.sources.source import SourceConfig
from evenblur.errors import ArchiveError, NotFoundError, UnavailableError
from evenblur.media.frame import Frame
from evenblur.media.reader import open_media
from evenblur.settings import settings


@dataclass(frozen=True)
class Location:
    """Where a scored item is."""

    source: SourceConfig
    name: str
    stamp: str
    frames: int
    frame: int
    """The one that its blur describes."""

    def fetch(self, frame: int | None = None) -> Frame:
        """Refuses any content but that which was scored."""
        try:
            with closing(open_source(self.source)) as source, source.open(Item(self.name)) as file:
                if source.stamp_of(self.name) != self.stamp:
                    raise ItemError("It has changed since it was scored. Run the scan again.")
                with open_media(file, max_pixels=settings().max_pixels) as media:
                    return media.frame(self.frame if frame is None else frame, colour=True)
        except (ArchiveError, ItemError) as error:
            raise UnavailableError(f"The picture can't be fetched. {error}") from error


def locate(database: sqlite3.Connection, item: int) -> Location:
    query = """
        SELECT protocol, address, name, stamp, frames, coalesce(median_frame, 0) FROM items
        JOIN sources ON sources.id = source_id JOIN results ON results.id = latest
        WHERE items.id = ? AND status = 'scored' AND NOT gone
    """
    if (found := database.execute(query, (item,)).fetchone()) is None:
        raise NotFoundError(f"There is no scored item {item}. /v1/items lists them.")
    protocol, address, name, *rest = found
    return Location(SourceConfig(protocol, os.fsdecode(address)), os.fsdecode(name), *rest)


def orthanc_of(database: sqlite3.Connection, study: str) -> SourceConfig | None:
    """The Orthanc that a study was scanned from, if any."""
    query = """
        SELECT protocol, address FROM present CROSS JOIN items ON items.id = item_id
        CROSS JOIN sources ON sources.id = source_id WHERE study = ? LIMIT 1
    """
    found = database.execute(query, (study,)).fetchone()
    return SourceConfig(*found) if found and found["protocol"] == "orthanc" else None
