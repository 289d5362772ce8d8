"""Reading a list of pictures from a CSV file, as spreadsheets save it."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from evenblur.errors import DataSetError

SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class TableRow:
    table: Path
    line: int
    cells: dict[str, str]  # by the column's name in lower case

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def file(self) -> Path:
        """A relative path starts at the table's folder, and may be written as on Windows."""
        path = self.table.parent / self["file"].replace("\\", "/")
        if not path.is_file():
            raise self.error(f"there is no file {path}. Give its path from the table's folder.")
        return path

    @property
    def frame(self) -> int | None:
        whole = self["frame"].replace(",", ".").partition(".")
        if self["frame"] and (
            not whole[0].isdecimal() or whole[2].strip("0") or len(whole[2]) == 3
        ):
            raise self.error(f"{self['frame']!r} is not a frame. Give a whole number from 0.")
        return int(whole[0]) if self["frame"] else None

    def error(self, fault: str) -> DataSetError:
        return DataSetError(f"{self.table}, line {self.line}: {fault}")


def read_table(path: Path, columns: Sequence[str]) -> list[TableRow]:
    """The rows under the first line that names all `columns`, whatever separates them."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        for separator in SEPARATORS:
            if rows := list(_rows(path, text, separator, columns)):
                return rows
    except (UnicodeDecodeError, csv.Error) as error:
        raise DataSetError(f"{path} is not CSV in UTF-8. Save it as “CSV UTF-8”.") from error
    raise DataSetError(
        f"{path} needs a line that names the columns {', '.join(columns)}, and rows under it."
    )


def _rows(path: Path, text: str, separator: str, columns: Sequence[str]) -> Iterator[TableRow]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    header: list[str] = []
    for line in reader:
        # An apostrophe keeps a spreadsheet from taking a cell for a formula.
        cells = [cell.strip().removeprefix("'") for cell in line]
        if set(columns) <= set(names := [cell.lower() for cell in cells]):
            header = names
        elif header and any(cells):
            yield TableRow(path, reader.line_num, dict(zip(header, cells, strict=False)))
