"""Each item's latest result, as reports and the results service give it."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from evenblur.archive.database import legible
from evenblur.operations.frames import BestFrame, Stretch

_SELECT = """
    SELECT present.item_id AS item, study, name, address, model, area_model, max_blur, scanned_at,
        results.status, code, detail, usable, verdict, results.reason, results.blur,
        sharp_fraction, valid_fraction, measures, format, width, height, frames,
        study_uid, series_uid, instance_uid, results.device,
        scored_frames, usable_frames, median_frame, stretches, best_frames
    FROM {tables}
    CROSS JOIN results ON results.id = latest
    CROSS JOIN sources ON sources.id = source_id
    CROSS JOIN recipes ON recipes.id = results.recipe_id
"""


class Row(BaseModel):
    """An item's latest result. The fields are the columns of a report, in order."""

    source: str = Field(description="The item's name within `root`.")
    status: Literal["scored", "error", "skipped"]
    usable: bool | None
    verdict: str | None
    reason: str | None = Field(description="Why it is not usable, or why it was skipped.")
    blur: float | None = Field(description="For a video, that of `median_frame`.")
    max_blur: float
    sharp_fraction: float | None
    valid_fraction: float | None
    sigma: float | None = None
    marziliano: float | None = None
    crete: float | None = None
    contrast: float | None = None
    laplacian: float | None = None
    error: str | None
    code: str | None = Field(description="Of an error or a skipped item; stable, for programs.")
    format: str | None
    width: int | None
    height: int | None
    frames: int | None
    scored_frames: int | None
    usable_frames: int | None
    best_frames: list[BestFrame] | None
    study_uid: str | None
    series_uid: str | None
    instance_uid: str | None
    device: str | None
    model: str
    scanned_at: str
    root: str = Field(description="The folder or archive that was scanned.")
    area_model: str | None
    stretches: list[Stretch] | None
    median_frame: int | None
    study: str | None = Field(description="Its study's UID, or else its folder.")
    item: int = Field(description="Its number in this database, which never changes.")

    @classmethod
    def of(cls, stored: sqlite3.Row) -> Self:
        values = dict(zip(stored.keys(), stored, strict=True))
        status, detail = values["status"], values["detail"]
        values |= json.loads(values["measures"] or "{}") | {
            "source": legible(values["name"]),
            "root": legible(values["address"]),
            "reason": detail if status == "skipped" else values["reason"],
            "error": detail if status == "error" else None,
            "area_model": values["area_model"] or None,
            "stretches": json.loads(values["stretches"] or "null"),
            "best_frames": json.loads(values["best_frames"] or "null"),
        }
        return cls.model_validate(values)


def all_rows(database: sqlite3.Connection) -> Iterator[Row]:
    """By source and name."""
    select = _SELECT.format(tables="items CROSS JOIN present ON present.item_id = items.id")
    return map(Row.of, database.execute(f"{select} ORDER BY source_id, name"))


def find_rows(
    database: sqlite3.Connection,
    condition: str,
    values: Mapping[str, Any] | None = None,
    *,
    order: str = "item_id",
    limit: int = -1,
) -> list[Row]:
    """The rows that meet an SQL `condition` on the table `present`, in an `order` of its own."""
    query = f"SELECT item_id FROM present WHERE {condition} ORDER BY {order} LIMIT {limit}"
    items = [item for (item,) in database.execute(query, values or {})]
    select = _SELECT.format(tables="present CROSS JOIN items ON items.id = present.item_id")
    found = (database.execute(f"{select} WHERE present.item_id = ?", (item,)) for item in items)
    return [Row.of(stored) for cursor in found for stored in cursor]
