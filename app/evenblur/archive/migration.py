"""Bringing a database of version 1 up to date, within the caller's transaction."""

import json
import sqlite3
from collections.abc import Callable

import numpy as np

from evenblur.archive.result import COLUMNS, Result, judge_video, store_judged
from evenblur.operations.frames import RECORD
from evenblur.operations.options import FramesOptions

OLD_TABLES = ("sources", "recipes", "results", "items")
OLD_RECORD = np.dtype([("frame", "<u4"), ("time", "<f8"), ("blur", "<f8"), ("usable_from", "<f8")])
_KEPT = """
    id, item_id, recipe_id, stamp, scanned_at, status, code, detail, format, width, height, frames,
    study_uid, series_uid, instance_uid, device, usable, verdict, blur, sharp_fraction,
    valid_fraction, measures, scored_frames, usable_frames, best_frames
"""
# Version 1 gave a reason only where there was no blur, and did not tell motion from defocus.
_COPY_RESULTS = f"""
    INSERT INTO results ({_KEPT}, fault, moved, reason, parts, frame_records)
    SELECT {_KEPT},
        iif(scored_frames IS NULL, reason, NULL),
        iif(scored_frames IS NULL AND status = 'scored', 0, NULL),
        coalesce(reason, CASE
            WHEN usable IS NOT 0 THEN NULL
            WHEN valid_fraction < 0.5 THEN 'dark'
            WHEN verdict = 'blurry' THEN 'defocus'
            ELSE 'partly-blurry' END),
        iif(scored_frames IS NULL, evidence, NULL),
        iif(scored_frames IS NULL, NULL, new_records(evidence, reason))
    FROM old_results
"""
_VIDEOS = f"""
    SELECT {", ".join(COLUMNS)}, results.id, options
    FROM results CROSS JOIN recipes ON recipes.id = recipe_id WHERE scored_frames NOT NULL
"""


def migrate(database: sqlite3.Connection, create: Callable[[sqlite3.Connection], None]) -> None:
    """Copy every row, with its id, into the tables that `create` makes."""
    run = database.execute
    for table in OLD_TABLES:
        run(f"ALTER TABLE {table} RENAME TO old_{table}")
    create(database)
    database.create_function("new_records", 2, _new_records)
    run("INSERT INTO sources (id, protocol, address) SELECT id, protocol, address FROM old_sources")
    run(
        "INSERT INTO recipes"
        " SELECT id, model, '', options, json_extract(options, '$.max_blur') FROM old_recipes"
    )
    run(_COPY_RESULTS)
    for *columns, result_id, options in run(_VIDEOS):
        video = judge_video(Result(*columns), FramesOptions(**json.loads(options)))
        store_judged(database, result_id, video)
    run(
        "INSERT INTO items"
        " SELECT old_items.id, source_id, name, parent_of(protocol, address, name), gone, latest,"
        " 0, written FROM old_items CROSS JOIN sources ON sources.id = source_id"
    )
    for table in OLD_TABLES:
        run(f"DROP TABLE old_{table}")


def _new_records(evidence: bytes, reason: str | None) -> bytes:
    """The views stay black, and black views count as distinct, so the best frames stay the same."""
    old = np.frombuffer(evidence, OLD_RECORD)
    new = np.zeros(len(old), RECORD)
    new[list(OLD_RECORD.fields or ())] = old
    new["reason_if_blurry"], new["reason_otherwise"] = "defocus", "partly-blurry"
    for column in ("reason_if_blurry", "reason_otherwise"):
        new[column][np.isinf(old["usable_from"])] = "dark"  # too little of it was valid
        new[column][np.isnan(old["blur"])] = reason or "flat"
    return new.tobytes()
