"""A scan's bookkeeping for one source: what is listed, what is left to do, and what was found.

An item is done when its result is committed, and by no other mark. So a kill can lose nothing.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass
from datetime import UTC, datetime

from evenblur.archive.database import storable, transaction
from evenblur.archive.item import EMPTY, UNLISTED, Finding, Item, ItemProblem
from evenblur.archive.result import COLUMNS, Result
from evenblur.archive.sources.source import SourceConfig

PAGE = 1000  # rows read at a time

# A listing lies in temporary tables, which SQLite keeps on disk: memory stays flat.
_SCRATCH = """
    CREATE TEMP TABLE listed (name UNIQUE, stamp, size, handle, status, code, detail);
    CREATE TEMP TABLE plan (listed_id INTEGER PRIMARY KEY, item_id, standing);
"""
# An empty folder that held pictures may be a bare mount point. A name is text, or bytes where it
# is not UTF-8, so the names under a folder are two ranges of the index.
_DOUBT_EMPTY = f"""
    UPDATE listed SET status = 'error', code = '{UNLISTED}' WHERE code = '{EMPTY}' AND EXISTS (
        SELECT 1 FROM items LEFT JOIN results ON results.id = latest
        WHERE NOT gone AND results.status IS NOT 'skipped' AND results.code IS NOT '{UNLISTED}'
          AND (source_id = :source AND items.name > +listed.name
                AND items.name < listed.name || char(0x10ffff)
            OR source_id = :source AND items.name > +CAST(listed.name AS BLOB)
                AND items.name < +CAST(listed.name || x'ffff' AS BLOB)))
"""
_ADD_ITEMS = """
    INSERT INTO items (source_id, name, parent)
    SELECT :source, name, parent_of(:protocol, :address, name) FROM listed WHERE NOT EXISTS (
        SELECT 1 FROM items WHERE source_id = :source AND items.name = +listed.name AND NOT gone)
    ON CONFLICT DO UPDATE SET gone = 0
"""
# Items above :known were added by another scan while this one was listing.
_MISSING = f"""
    WITH gaps AS MATERIALIZED (
        SELECT CAST(name AS BLOB) AS prefix FROM listed WHERE code = '{UNLISTED}')
    SELECT id, name FROM items
    WHERE source_id = :source AND id <= :known AND NOT gone
      AND NOT EXISTS (SELECT 1 FROM listed WHERE listed.name = +items.name)
      AND NOT EXISTS (
        SELECT 1 FROM gaps WHERE substr(CAST(items.name AS BLOB), 1, length(prefix)) = prefix)
"""
_MARK_GONE = f"UPDATE items SET gone = 1 WHERE id IN (SELECT id FROM ({_MISSING}))"
# Whether a result is by another version of this scan's model.
_OUTDATED = "(model != :model AND instr(model, :model_prefix) = 1)"
# An item's standing result is one that makes new work needless: its latest if that will do, or
# else this model's. Failing those, another model's will do unless it would hide an outdated one.
_PLAN = f"""
    INSERT INTO plan
    SELECT listed.rowid, items.id, (
        SELECT coalesce(
            max(iif(results.id = items.latest AND NOT {_OUTDATED}, results.id, NULL)),
            max(iif(model = :model, results.id, NULL)),
            iif(max({_OUTDATED}), NULL, max(results.id)))
        FROM results JOIN recipes ON recipes.id = recipe_id
        WHERE item_id = items.id AND stamp = listed.stamp
          AND options = :options AND area_model = :area_model
          AND (code IS NULL OR code NOT IN (SELECT value FROM json_each(:again)))
          AND (NOT :rescore OR model = :model AND status != 'error'))
    FROM listed CROSS JOIN items ON source_id = :source AND items.name = listed.name
"""
# An item that has changed has no result until it is scored again, however the scan ends.
_POINT_AT_STANDING = """
    UPDATE items SET latest = standing FROM plan JOIN listed ON listed.rowid = listed_id
    WHERE item_id = items.id AND latest IS NOT standing AND (
        standing IS NOT NULL OR listed.stamp != (SELECT stamp FROM results WHERE id = latest))
"""
# An item that is to be scored by another recipe keeps its result meanwhile, but counts as waiting.
_MARK_OUTDATED = """
    UPDATE items SET outdated = NOT outdated FROM plan
    WHERE item_id = items.id AND outdated != (standing IS NULL AND EXISTS (
        SELECT 1 FROM results WHERE id = latest AND recipe_id != :recipe))
"""
_COLUMNS = ["stamp", "scanned_at", *COLUMNS]
_RECORD = f"""
    INSERT INTO results (item_id, recipe_id, {", ".join(_COLUMNS)})
    SELECT id, ?, {", ".join("?" * len(_COLUMNS))} FROM items WHERE source_id = ? AND name = ?
    ON CONFLICT DO UPDATE SET {", ".join(f"{column} = excluded.{column}" for column in _COLUMNS)}
    RETURNING id, item_id
"""


@dataclass(frozen=True)
class Recipe:
    """How a scan makes its results: a row of the table `recipes`."""

    model: str
    area_model: str
    options: str
    max_blur: float


@dataclass(frozen=True)
class Plan:
    to_do: int
    unchanged: int
    gone: int


class Ledger:
    def __init__(self, database: sqlite3.Connection, source: SourceConfig, recipe: Recipe) -> None:
        self._database = database
        database.executescript(_SCRATCH)
        place = {"protocol": source.protocol, "address": storable(source.address)}
        with transaction(database):
            self._source = self._id("sources", place)
            self._recipe = self._id("recipes", vars(recipe))
        self._keys = place | vars(recipe) | {"source": self._source, "recipe": self._recipe}
        self._keys["model_prefix"] = f"{recipe.model.partition('/')[0]}/"

    def plan(
        self,
        items: Iterable[Item],
        *,
        whole: bool,
        rescore: bool,
        again: Iterable[str],
        overlooked: Callable[[Iterable[str]], Iterable[Item]] = lambda names: (),
    ) -> Plan:
        """Take in a listing. Results with a code in `again` are redone.

        What a `whole` listing lacks is gone, unless `overlooked` finds it after all.
        """
        run = self._database.execute
        keys = self._keys | {
            "known": self._count("SELECT coalesce(max(id), 0) FROM items"),
            "rescore": rescore,
            "again": json.dumps(list(again)),
        }
        with transaction(self._database, "DEFERRED"):  # takes no lock on the file itself
            run("DELETE FROM listed")
            run("DELETE FROM plan")
            self._list(items)
        if whole:
            with transaction(self._database, "DEFERRED"):
                self._list(overlooked(os.fsdecode(row["name"]) for row in run(_MISSING, keys)))
        with transaction(self._database):
            run(_DOUBT_EMPTY, keys)
            run("DELETE FROM listed WHERE code = ?", (EMPTY,))
            run(_ADD_ITEMS, keys)
            if whole:
                run(_MARK_GONE, keys)
            gone = self._count("SELECT changes()") if whole else 0
            run(_PLAN, keys)
            run(_POINT_AT_STANDING)
            run(_MARK_OUTDATED, keys)
            run("UPDATE sources SET looked_at = ? WHERE id = ?", (time.time(), self._source))
        return Plan(
            to_do=self._count("SELECT count(*) FROM plan WHERE standing IS NULL"),
            unchanged=self._count("SELECT count(standing) FROM plan"),
            gone=gone,
        )

    def gaps(self) -> list[tuple[str, str]]:
        """What the last listing could not cover, and why."""
        rows = self._database.execute("SELECT name, detail FROM listed WHERE code = ?", (UNLISTED,))
        return [(os.fsdecode(name), detail) for name, detail in rows]

    def to_do(self) -> Iterator[Item]:
        return map(_item, self._planned("listed.*", "standing IS NULL"))

    def record(self, results: Iterable[tuple[Item, Result]]) -> None:
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        run = self._database.execute
        with transaction(self._database):
            for item, result in results:
                values = (self._recipe, item.stamp, now, *vars(result).values())
                (ids,) = run(_RECORD, (*values, self._source, storable(item.name))).fetchall()
                run("UPDATE items SET latest = ?, outdated = 0 WHERE id = ?", tuple(ids))
            run("UPDATE sources SET stored_at = ? WHERE id = ?", (time.time(), self._source))

    def unwritten(self) -> Iterator[tuple[Item, Finding]]:
        """The listed items whose finding the archive doesn't have yet, each with that finding."""
        rows = self._planned(
            "listed.*, written, verdict, usable, coalesce(results.code, reason) AS why",
            f"results.status != 'skipped' AND results.code IS NOT '{UNLISTED}'",
        )
        for row in rows:
            item, finding = _item(row), Finding(row["verdict"], bool(row["usable"]), row["why"])
            if row["written"] != _written(item, finding):
                yield item, finding

    def mark_written(self, item: Item, finding: Finding) -> None:
        self._database.execute(
            "UPDATE items SET written = ? WHERE source_id = ? AND name = ?",
            (_written(item, finding), self._source, item.name),
        )

    def totals(self) -> sqlite3.Row:
        """Counts of the source's latest results."""
        return self._database.execute(
            """
            SELECT count(verdict) AS scored, count(*) FILTER (WHERE usable) AS usable,
                count(*) FILTER (WHERE verdict = 'sharp') AS sharp,
                count(*) FILTER (WHERE verdict = 'blurry') AS blurry,
                count(*) FILTER (WHERE verdict = 'undetermined') AS undetermined,
                count(*) FILTER (WHERE status = 'error') AS errors,
                count(*) FILTER (WHERE status = 'skipped') AS skipped,
                count(verdict) FILTER (WHERE instr(model, :model_prefix) != 1) AS by_other_models,
                count(*) FILTER (WHERE results.id IS NULL) AS waiting
            FROM items
            LEFT JOIN results ON results.id = latest AND NOT outdated
            LEFT JOIN recipes ON recipes.id = recipe_id
            WHERE source_id = :source AND NOT gone
            """,
            self._keys,
        ).fetchone()

    def _list(self, items: Iterable[Item]) -> None:
        self._database.executemany(
            "INSERT OR IGNORE INTO listed VALUES (?, ?, ?, ?, ?, ?, ?)", map(_flatten, items)
        )

    def _planned(self, columns: str, condition: str) -> Iterator[sqlite3.Row]:
        """Reads a page at a time, since an open cursor would keep the log from being emptied."""
        query = f"""
            SELECT listed_id, {columns} FROM plan
            CROSS JOIN listed ON listed.rowid = listed_id
            CROSS JOIN items ON items.id = plan.item_id
            LEFT JOIN results ON results.id = latest
            WHERE listed_id > ? AND {condition} ORDER BY listed_id LIMIT {PAGE}
        """
        last = 0
        while page := self._database.execute(query, (last,)).fetchall():
            yield from page
            last = page[-1]["listed_id"]

    def _id(self, table: str, values: Mapping[str, object]) -> int:
        names, marks = ", ".join(values), ", ".join(f":{name}" for name in values)
        self._database.execute(f"INSERT OR IGNORE INTO {table} ({names}) VALUES ({marks})", values)
        query = f"SELECT id FROM {table} WHERE ({names}) = ({marks})"
        return self._database.execute(query, values).fetchone()[0]

    def _count(self, query: str) -> int:
        return self._database.execute(query).fetchone()[0]


def _flatten(item: Item) -> tuple[object, ...]:
    problem = astuple(item.problem) if item.problem else (None, None, None)
    return storable(item.name), item.stamp, item.size, item.handle, *problem


def _written(item: Item, finding: Finding) -> str:
    return " ".join(map(str, (item.stamp, *finding)))


def _item(row: sqlite3.Row) -> Item:
    problem = row["code"] and ItemProblem(row["status"], row["code"], row["detail"])
    return Item(os.fsdecode(row["name"]), row["stamp"], row["size"], row["handle"], problem)
