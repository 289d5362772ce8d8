"""Rows as CSV, as JSON and as JSON lines."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

from evenblur.archive.reports.rows import Row
from evenblur.files import csv_cell


def write_csv(rows: Iterable[Row], file: TextIO) -> None:
    csv.writer(file).writerow(Row.model_fields)
    # All text is quoted, for spreadsheets that also split at semicolons.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        cells = row.model_dump()
        cells["usable"] = {True: "true", False: "false"}.get(cells["usable"])
        cells["best_frames"] = " ".join(str(best.frame) for best in row.best_frames or ())
        cells["stretches"] = " ".join(
            f"{each.first_frame}-{each.last_frame}:{each.reason}" for each in row.stretches or ()
        )
        writer.writerow(map(csv_cell, cells.values()))


def write_json(rows: Iterable[Row], file: TextIO) -> None:
    """One array, written a row at a time so that memory stays flat."""
    file.write("[")
    for number, row in enumerate(rows):
        file.write(f"{',' if number else ''}\n{json.dumps(row.model_dump())}")
    file.write("\n]\n")


def write_jsonl(rows: Iterable[Row], file: TextIO) -> None:
    for row in rows:
        file.write(f"{json.dumps(row.model_dump())}\n")


WRITERS = {"csv": write_csv, "json": write_json, "jsonl": write_jsonl}
