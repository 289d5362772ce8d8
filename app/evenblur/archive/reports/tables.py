"""Rows as CSV and as JSON lines."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

from evenblur.archive.reports.rows import COLUMNS, Row
from evenblur.files import csv_cell


def write_csv(rows: Iterable[Row], file: TextIO) -> None:
    csv.writer(file).writerow(COLUMNS)
    # All text is quoted, for spreadsheets that also split at semicolons.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        cells = row.cells()
        cells["usable"] = {True: "true", False: "false"}.get(cells["usable"])
        cells["best_frames"] = " ".join(str(best["frame"]) for best in cells["best_frames"] or ())
        writer.writerow(map(csv_cell, cells.values()))


def write_jsonl(rows: Iterable[Row], file: TextIO) -> None:
    for row in rows:
        file.write(f"{json.dumps(row.cells())}\n")
