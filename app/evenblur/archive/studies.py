"""A scan's results by study, and the feed of the studies that have changed."""

import sqlite3

from pydantic import BaseModel, Field

from evenblur.archive.database import legible
from evenblur.archive.reports.digest import tally_study
from evenblur.archive.reports.rows import find_rows
from evenblur.errors import NotFoundError
from evenblur.operations.frames import BestFrame, Stretch
from evenblur.operations.verdict import DECIMALS, Reason

# The plus signs keep SQLite to the index by study.
_RETAKES = """
    SELECT item_id, name, reason, blur FROM present CROSS JOIN items ON items.id = item_id
    WHERE study = ? AND +status = 'scored' AND +reason != '' ORDER BY item_id
"""


class StudyCounts(BaseModel):
    study: str = Field(description="Its DICOM UID, or else the absolute path of a folder.")
    items: int = Field(description="How many were scored or failed; 0 once all are gone.")
    usable: int
    errors: int
    waiting: int = Field(description="How many more are yet to be scored, or scored again.")


class Retake(BaseModel):
    item: int = Field(description="Its number, which `/v1/items/{item}/picture` takes.")
    source: str = Field(description="Its relative path, or `study/series/instance` as UIDs.")
    reason: Reason
    blur: float | None


class Video(BaseModel):
    item: int
    source: str
    usable: bool
    usable_fraction: float = Field(description="The usable share of its scored frames.")
    stretches: list[Stretch]
    best: list[BestFrame]


class Study(StudyCounts):
    retake: list[Retake] = Field(description="The pictures and videos that are not usable.")
    videos: list[Video]


class StudyFeed(BaseModel):
    studies: list[StudyCounts] = Field(description="In the order of their last change.")
    next: int = Field(description="The cursor for the next request, also when there are none.")


def changed_studies(database: sqlite3.Connection, after: int, limit: int) -> StudyFeed:
    """SQLite has one writer at a time, so no revision is ever committed behind a cursor."""
    query = "SELECT name, revision FROM studies WHERE revision > ? ORDER BY revision LIMIT ?"
    changed = database.execute(query, (after, limit)).fetchall()
    return StudyFeed(
        studies=[_counts(database, name) for name, _ in changed],
        next=changed[-1]["revision"] if changed else after,
    )


def find_study(database: sqlite3.Connection, study: str) -> Study:
    counts = _counts(database, study)
    known = database.execute("SELECT 1 FROM studies WHERE name = ?", (study,)).fetchone()
    if not known and not counts.waiting:
        raise NotFoundError("The scan has no such study. /v1/studies lists them.")
    retakes = [
        Retake(item=item, source=legible(name), reason=reason, blur=blur)
        for item, name, reason, blur in database.execute(_RETAKES, (study,))
    ]
    videos = [
        Video(
            item=row.item,
            source=row.source,
            usable=bool(row.usable),
            usable_fraction=round((row.usable_frames or 0) / (row.scored_frames or 1), DECIMALS),
            stretches=row.stretches or [],
            best=row.best_frames or [],
        )
        for row in find_rows(database, "study = :study AND +lost NOT NULL", {"study": study})
    ]
    return Study(**dict(counts), retake=retakes, videos=videos)


def _counts(database: sqlite3.Connection, study: str) -> StudyCounts:
    _, items, usable, errors, waiting = tally_study(database, study)
    return StudyCounts(study=study, items=items, usable=usable, errors=errors, waiting=waiting)
