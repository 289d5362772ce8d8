"""`equalize.csv`, which holds the figures of every run into its folder."""

import csv
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from evenblur.errors import EvenblurError
from evenblur.files import check_outputs, csv_cell, write_csv

Row = dict[str, Any]

NAME = "equalize.csv"
FIGURES = ("status", "before", "after", "added_sigma")
COLUMNS = ("source", "output", "class", *FIGURES, "error")


class EqualizeTable:
    """Keeps the table true to the files in its folder, also if a run is killed.

    The rows of the files that a run may replace are taken out before it starts. When it ends or is
    interrupted, its own rows go in, and the old ones of the files that it didn't replace.
    """

    def __init__(self, folder: Path, targets: Mapping[Path, Path], *, overwrite: bool) -> None:
        self.path = folder / NAME
        self._outputs = {source: target.relative_to(folder) for source, target in targets.items()}
        self._rows: dict[Path, Row] = {}
        self._begun: set[object] = set()
        check_outputs([self.path], targets, replace=overwrite or self._read() is not None)

    @property
    def rows(self) -> list[Row]:
        """This run's rows, in the order of its inputs."""
        return [self._rows[source] for source in self._outputs if source in self._rows]

    @contextmanager
    def recording(self) -> Iterator[None]:
        outputs = {csv_cell(output.as_posix()) for output in self._outputs.values()}
        sources = {csv_cell(str(source)) for source in self._outputs}

        def is_redone(row: Row) -> bool:
            return row["output"] in outputs if row["output"] else row["source"] in sources

        earlier = self._update(is_redone, [])
        try:
            yield
        finally:
            untouched = outputs - self._begun
            standing = [row for row in earlier if row["output"] in untouched]
            self._update(is_redone, standing + self.rows)

    @contextmanager
    def replacing(self, source: Path, figures: Row) -> Iterator[None]:
        """Wrap the writing of one input's result."""
        output = self._outputs[source].as_posix()
        self._begun.add(csv_cell(output))
        yield
        self._add(source, {"output": output} | figures)

    def add_error(self, source: Path, error: EvenblurError) -> None:
        self._begun.discard(csv_cell(self._outputs[source].as_posix()))
        self._add(source, {"status": "error", "error": str(error)})

    def _add(self, source: Path, cells: Row) -> None:
        *folders, _ = self._outputs[source].parts
        self._rows[source] = {"source": str(source), "class": [*folders, "."][0]} | cells

    def _update(self, is_dropped: Callable[[Row], bool], added: list[Row]) -> list[Row]:
        """Returns the rows that were dropped."""
        with _locked(self.path.parent):
            rows = self._read() or []
            kept = [row for row in rows if not is_dropped(row)] + added
            write_csv(self.path, COLUMNS, (list(map(row.get, COLUMNS)) for row in kept))
        return list(filter(is_dropped, rows))

    def _read(self) -> list[Row] | None:
        """None if there is no such table, or it is some other program's."""
        if not self.path.is_file():
            return None
        with self.path.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
            header = file.readline().rstrip()
            return list(csv.DictReader(file, COLUMNS)) if header == ",".join(COLUMNS) else None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Let runs into one folder take turns at its table, where the system can lock a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
