"""What the page shows. Each question goes to a tally or an index, so a large scan stays quick."""

import math
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from evenblur.archive.database import legible
from evenblur.archive.reports.rows import Row, find_rows

GROUPS = 1000  # rows of a table by study, folder or device, at most
NAMED = 200  # items named for each reason, and errors
PICTURES = 6  # in a gallery
BARS, BARS_TO_LIMIT = 40, 10  # of the histogram, in which max_blur falls between two bars

USABLE = "status = 'scored' AND reason = ''"
BLURRY = "status = 'scored' AND reason IN ('defocus', 'motion')"
Grouping = Literal["recipe", "study", "folder", "device"]

_COUNTS = """
    coalesce(sum(items) FILTER (WHERE status IN ('scored', 'error')), 0) AS counted,
    coalesce(sum(items) FILTER (WHERE status = 'scored' AND reason = ''), 0) AS usable,
    coalesce(sum(items) FILTER (WHERE status = 'error'), 0),
    coalesce(sum(items) FILTER (WHERE status = 'waiting'), 0)
"""


class Tally(NamedTuple):
    """`items` counts those that were scored or failed."""

    name: str
    items: int
    usable: int
    errors: int
    waiting: int

    @property
    def unusable(self) -> int:
        return self.items - self.usable - self.errors

    @property
    def usable_share(self) -> float:
        return self.usable / max(self.items, 1)


class Ranking(NamedTuple):
    """The least usable groups of one kind, and how many there are in all."""

    groups: list[Tally]
    total: int


@dataclass(frozen=True)
class Digest:
    roots: list[str]
    only_folders: bool
    models: list[str]
    max_blurs: list[float]
    total: Tally
    reasons: dict[str, int]
    unusable: dict[str, list[Row]]  # by reason, the blurriest first
    just_usable: list[Row]
    just_blurry: list[Row]
    sharpest: list[Row]
    videos: list[Row]
    bars: list[int]
    rankings: dict[Grouping, Ranking]
    errors: list[Row]
    skipped: dict[str, int]


def digest_of(database: sqlite3.Connection) -> Digest:
    recipes = database.execute(
        "SELECT model, max_blur FROM recipes WHERE id IN"
        " (SELECT name FROM tallies WHERE kind = 'recipe' AND items AND status != 'skipped')"
    ).fetchall()
    sources = database.execute("SELECT protocol, address FROM sources").fetchall()
    max_blurs = sorted({max_blur for _, max_blur in recipes})
    counts = list(count_by_reason(database))
    reasons = {reason: count for status, reason, count in counts if status == "scored" and reason}
    just_usable = find_rows(database, USABLE, order="blur DESC", limit=PICTURES)
    sharpest = find_rows(database, USABLE, order="blur", limit=PICTURES)
    rankings = {kind: _rank(database, kind) for kind in _groupings(database)}
    total = database.execute(f"SELECT '', {_COUNTS} FROM tallies WHERE kind = 'recipe'").fetchone()
    return Digest(
        roots=[legible(address) for _, address in sources],
        only_folders=all(protocol == "folder" for protocol, _ in sources),
        models=sorted({model for model, _ in recipes}),
        max_blurs=max_blurs,
        total=Tally(*total),
        reasons=reasons,
        unusable={reason: _unusable(database, reason) for reason in reasons},
        just_usable=just_usable,
        just_blurry=find_rows(database, BLURRY, order="blur", limit=PICTURES),
        sharpest=[row for row in sharpest if row not in just_usable],
        videos=find_rows(database, "lost NOT NULL", order="lost DESC", limit=2 * PICTURES),
        bars=_histogram(database, max_blurs[0]) if max_blurs else [],
        rankings={kind: ranking for kind, ranking in rankings.items() if ranking.total},
        errors=find_rows(database, "status = 'error'", order="reason", limit=NAMED),
        skipped={code: count for status, code, count in counts if status == "skipped"},
    )


def count_by_reason(database: sqlite3.Connection) -> Iterable[tuple[str, str, int]]:
    """Each status with a reason or code, and its number of items, the commonest first."""
    return database.execute(
        "SELECT status, reason, sum(items) AS counted FROM tallies WHERE kind = 'recipe'"
        " GROUP BY status, reason HAVING counted ORDER BY counted DESC, reason"
    )


def tally_study(database: sqlite3.Connection, study: str) -> Tally:
    query = f"SELECT :study, {_COUNTS} FROM tallies WHERE kind = 'study' AND name = :study"
    return Tally(*database.execute(query, {"study": study}).fetchone())


def _unusable(database: sqlite3.Connection, reason: str) -> list[Row]:
    condition = "status = 'scored' AND reason = :reason"
    return find_rows(database, condition, {"reason": reason}, order="blur DESC", limit=NAMED)


def _groupings(database: sqlite3.Connection) -> list[Grouping]:
    """Without DICOM the studies are the folders, whose names sort before any UID."""
    query = "SELECT 1 FROM tallies WHERE kind = 'study' AND name >= '0' AND items"
    return ["study", "folder", "device"] if database.execute(query).fetchone() else ["folder"]


def _rank(database: sqlite3.Connection, kind: Grouping) -> Ranking:
    query = f"""
        SELECT name, {_COUNTS} FROM tallies WHERE kind = ? GROUP BY name HAVING counted
        ORDER BY 1.0 * usable / counted, name LIMIT {GROUPS}
    """
    groups = [Tally(*row) for row in database.execute(query, (kind,))]
    query = """
        SELECT count(DISTINCT name) FROM tallies WHERE kind = ? AND items AND status != 'waiting'
    """
    return Ranking(groups, database.execute(query, (kind,)).fetchone()[0])


def _histogram(database: sqlite3.Connection, max_blur: float) -> list[int]:
    """The last bar holds everything beyond it."""
    edges = [-math.inf, *(max_blur * (bar / BARS_TO_LIMIT) for bar in range(1, BARS)), math.inf]
    query = "SELECT count(*) FROM present WHERE blur > ? AND blur <= ?"
    return [database.execute(query, span).fetchone()[0] for span in pairwise(edges)]
