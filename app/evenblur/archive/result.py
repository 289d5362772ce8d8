"""What becomes of one item. A worker makes a `Result`, and the ledger stores it as one row."""

import json
import math
import sqlite3
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Literal, Self

import numpy as np

from evenblur.archive.item import ItemProblem
from evenblur.media.reader import Media
from evenblur.operations.frames import RECORD, FrameScore, judge_records, score_frames, summarize
from evenblur.operations.options import FramesOptions
from evenblur.operations.score import observe
from evenblur.operations.verdict import DECIMALS, Observation, Reason, judge
from evenblur.store.library import Library

PART = np.dtype([("blur", "<f4"), ("weight", "<f4")])


@dataclass(frozen=True)
class Result:
    """The columns of the table `results`, where schema.sql explains them."""

    status: Literal["scored", "error", "skipped"]
    code: str | None = None
    detail: str | None = None

    # What the file's header says.
    format: str | None = None
    study_uid: str | None = None
    series_uid: str | None = None
    instance_uid: str | None = None
    device: str | None = None

    # What was observed.
    width: int | None = None
    height: int | None = None
    frames: int | None = None
    blur: float | None = None
    fault: Reason | None = None
    moved: bool | None = None
    valid_fraction: float | None = None
    measures: str | None = None
    scored_frames: int | None = None
    median_frame: int | None = None
    parts: bytes | None = None
    frame_records: bytes | None = None

    # What the options make of that.
    usable: bool | None = None
    verdict: str | None = None
    reason: Reason | None = None
    sharp_fraction: float | None = None
    usable_frames: int | None = None
    stretches: str | None = None
    best_frames: str | None = None

    @classmethod
    def of(cls, problem: ItemProblem) -> Self:
        return cls(problem.status, problem.code, problem.detail)


COLUMNS = tuple(field.name for field in fields(Result))
_SCORED = f"""
    SELECT {", ".join(COLUMNS)}, item_id, latest, model, area_model, options FROM items
    CROSS JOIN results ON results.id = latest CROSS JOIN recipes ON recipes.id = recipe_id
    WHERE status = 'scored' AND NOT gone
"""
_UPDATE = """
    UPDATE results SET usable = :usable, verdict = :verdict, reason = :reason,
        sharp_fraction = :sharp_fraction, usable_frames = :usable_frames, stretches = :stretches,
        best_frames = :best_frames, median_frame = :median_frame, blur = :blur
    WHERE id = :id
"""


def score_still(media: Media, library: Library, options: FramesOptions) -> Result:
    seen = observe(media.frame(), library, options)
    observed = Result(
        "scored",
        width=seen.width,
        height=seen.height,
        frames=seen.frames,
        blur=seen.blur,
        fault=seen.fault,
        moved=bool(seen.moved),
        valid_fraction=seen.valid_fraction,
        measures=json.dumps(seen.measures),
        parts=np.array([*zip(seen.part_blurs, seen.part_weights, strict=True)], PART).tobytes(),
    )
    return judge_still(observed, seen, options)


def score_video(media: Media, library: Library, options: FramesOptions) -> Result:
    options = options.model_copy(update={"measures": ("sigma",)})
    records, valid = bytearray(), 0.0
    for line in score_frames(media, library, options, records):
        if isinstance(line, FrameScore):
            width, height, valid = line.width, line.height, valid + line.valid_fraction
    scored = len(records) // RECORD.itemsize
    observed = Result(
        "scored",
        width=width,
        height=height,
        frames=media.count,
        valid_fraction=round(valid / scored, DECIMALS),
        scored_frames=scored,
        frame_records=bytes(records),
    )
    return judge_video(observed, options)


def judge_still(result: Result, seen: Observation, options: FramesOptions) -> Result:
    score = judge(seen, options.max_blur, options.min_sharp_fraction)
    return replace(
        result,
        usable=score.usable,
        verdict=score.verdict,
        reason=score.reason,
        sharp_fraction=score.sharp_fraction,
    )


def judge_video(result: Result, options: FramesOptions) -> Result:
    """One frame gives its blur and verdict: of those with its reason, the nearest to the median."""
    records = np.frombuffer(result.frame_records or b"", RECORD)
    summary = summarize(records, result.frames or 0, options)
    count = np.count_nonzero(~np.isnan(records["blur"])) or len(records)
    verdicts, reasons = judge_records(records, options.max_blur)
    by_blur = records["blur"].argsort(kind="stable")  # NaN sorts last
    ranks = np.flatnonzero(reasons[by_blur] == (summary.reason or ""))
    shown = by_blur[ranks[abs(ranks - (count - 1) // 2).argmin()]]
    blur = float(records["blur"][shown])
    lists = summary.model_dump(include={"stretches", "best"})
    return replace(
        result,
        blur=None if math.isnan(blur) else blur,
        median_frame=int(records["frame"][shown]),
        usable=summary.usable,
        verdict=verdicts[shown],
        reason=summary.reason,
        usable_frames=summary.usable_frames,
        stretches=json.dumps(lists["stretches"]),
        best_frames=json.dumps(lists["best"]),
    )


def judge_stored(database: sqlite3.Connection, max_blur: float) -> None:
    """Give each item's latest result the verdict that a scan with `max_blur` would have."""
    database.execute("UPDATE recipes SET max_blur = ?", (max_blur,))
    options = cache(lambda stored: FramesOptions(**json.loads(stored) | {"max_blur": max_blur}))
    for row in database.execute(_SCORED):
        old = Result(*row[: len(COLUMNS)])
        if old.frame_records:
            new = judge_video(old, options(row["options"]))
        else:
            new = judge_still(old, _observation(row), options(row["options"]))
        store_judged(database, row["latest"], new)
        if (new.reason, new.blur, new.usable_frames) != (old.reason, old.blur, old.usable_frames):
            # This makes the triggers count the item again.
            database.execute("UPDATE items SET latest = latest WHERE id = ?", (row["item_id"],))


def store_judged(database: sqlite3.Connection, result_id: int, result: Result) -> None:
    database.execute(_UPDATE, vars(result) | {"id": result_id})


def _observation(row: sqlite3.Row) -> Observation:
    """A still's observation, as it was stored."""
    parts = np.frombuffer(row["parts"], PART)
    return Observation(
        width=row["width"],
        height=row["height"],
        frames=row["frames"],
        blur=row["blur"],
        fault=row["fault"],
        moved=bool(row["moved"]),
        valid_fraction=row["valid_fraction"],
        part_blurs=tuple(parts["blur"].astype(float).round(DECIMALS).tolist()),
        part_weights=tuple(parts["weight"].tolist()),
        measures=json.loads(row["measures"]),
        model=row["model"],
        area_model=row["area_model"] or None,
    )
