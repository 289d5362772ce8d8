"""Each item's latest result."""

import json
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, get_args

from evenblur.archive.evidence import Rules, judged
from evenblur.archive.outcome import Outcome
from evenblur.archive.sources.source import SourceConfig
from evenblur.defaults import MeasureName

MEASURES = get_args(MeasureName)
COLUMNS = (
    *("source", "status", "usable", "verdict", "reason", "blur", "max_blur"),
    *("sharp_fraction", "valid_fraction", *MEASURES, "error", "code"),
    *("format", "width", "height", "frames", "scored_frames", "usable_frames", "best_frames"),
    *("study_uid", "series_uid", "instance_uid", "device", "model", "scanned_at", "root"),
)

_LATEST = f"""
    SELECT {", ".join(field.name for field in fields(Outcome))},
        name, protocol, address, model, options, scanned_at
    FROM items
    CROSS JOIN results ON results.id = latest
    CROSS JOIN sources ON sources.id = source_id
    CROSS JOIN recipes ON recipes.id = recipe_id
    WHERE NOT gone ORDER BY source_id, name
"""


@dataclass(frozen=True)
class Row:
    name: str
    root: SourceConfig
    model: str
    max_blur: float
    scanned_at: str
    outcome: Outcome

    def cells(self) -> dict[str, Any]:
        """The value in each of `COLUMNS`."""
        outcome = self.outcome
        values = vars(outcome) | json.loads(outcome.measures or "{}")
        values |= {
            "source": legible(self.name),
            "usable": None if outcome.usable is None else bool(outcome.usable),
            "reason": outcome.detail if outcome.status == "skipped" else outcome.reason,
            "error": outcome.detail if outcome.status == "error" else None,
            "best_frames": outcome.best_frames and json.loads(outcome.best_frames),
            "max_blur": self.max_blur,
            "model": self.model,
            "scanned_at": self.scanned_at,
            "root": legible(self.root.address),
        }
        return {column: values.get(column) for column in COLUMNS}


def latest_rows(database: sqlite3.Connection, max_blur: float | None = None) -> Iterator[Row]:
    """By source and name, without the items that are gone. A `max_blur` judges them anew."""

    @cache
    def rules_of(options: str) -> Rules:
        change = {} if max_blur is None else {"max_blur": max_blur}
        return Rules.of(json.loads(options) | change)

    for *result, name, protocol, address, model, options, scanned_at in database.execute(_LATEST):
        outcome, rules = Outcome(*result), rules_of(options)
        if max_blur is not None and outcome.status == "scored":
            outcome = judged(outcome, rules)
        root = SourceConfig(protocol, os.fsdecode(address))
        yield Row(os.fsdecode(name), root, model, rules.max_blur, scanned_at, outcome)


def count_waiting(database: sqlite3.Connection) -> int:
    """Items that a scan has listed and not reached."""
    query = "SELECT count(*) FROM items WHERE latest IS NULL AND NOT gone"
    return database.execute(query).fetchone()[0]


def legible(name: str) -> str:
    r"""Bytes of a file's name that are not UTF-8 appear as `\xe9`."""
    return os.fsencode(name).decode(errors="backslashreplace")
