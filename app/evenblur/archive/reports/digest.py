"""What the page shows, gathered in one pass over the rows."""

from array import array
from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from evenblur.archive.reports.rows import Row, legible

EXTREMES = 12  # best items shown, and worst
ERRORS = 200  # shown


def _folder(row: Row) -> str | None:
    if row.root.protocol != "folder":
        return None
    return legible(f"{row.root.address}/{row.name}".rpartition("/")[0])


GROUPINGS: dict[str, Callable[[Row], str | None]] = {
    "device": lambda row: row.outcome.device,
    "study": lambda row: row.outcome.study_uid,
    "folder": _folder,
}


@dataclass
class Tally:
    """`counts` is by verdict, with `usable` and `error` besides."""

    items: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    blurs: "array[float]" = field(default_factory=lambda: array("d"))

    def add(self, row: Row) -> None:
        outcome = row.outcome
        self.items += 1
        self.counts[outcome.verdict or outcome.status] += 1
        self.counts["usable"] += bool(outcome.usable)
        if outcome.blur is not None:
            self.blurs.append(outcome.blur)

    @property
    def usable_share(self) -> float:
        return self.counts["usable"] / max(self.items, 1)


class Digest:
    def __init__(self, rows: Iterable[Row]) -> None:
        self.total = Tally()
        self.groups: dict[str, dict[str, Tally]] = {name: defaultdict(Tally) for name in GROUPINGS}
        self.best: list[Row] = []
        self.worst: list[Row] = []
        self.errors: list[Row] = []
        self.skipped: Counter[str] = Counter()
        self.roots: set[str] = set()
        self.models: set[str] = set()
        self.max_blurs: set[float] = set()
        for row in rows:
            self._add(row)

    def _add(self, row: Row) -> None:
        outcome = row.outcome
        self.roots.add(legible(row.root.address))
        if outcome.status == "skipped":
            self.skipped[outcome.code or ""] += 1
            return
        self.total.add(row)
        self.models.add(row.model)
        self.max_blurs.add(row.max_blur)
        for name, group_of in GROUPINGS.items():
            if group := group_of(row):
                self.groups[name][group].add(row)
        if outcome.status == "error":
            if len(self.errors) < ERRORS:
                self.errors.append(row)
        elif outcome.usable:
            _keep(self.best, row, sign=1)
        elif outcome.blur is not None:
            _keep(self.worst, row, sign=-1)


def _keep(extremes: list[Row], row: Row, sign: int) -> None:
    insort(extremes, row, key=lambda each: sign * (each.outcome.blur or 0))
    del extremes[EXTREMES:]
