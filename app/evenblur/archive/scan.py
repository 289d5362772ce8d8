"""A scan: list the source, score what has no result yet, and store it as it comes."""

import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from evenblur.archive import database
from evenblur.archive.dispatch import dispatch
from evenblur.archive.executors import Executor
from evenblur.archive.item import CRASHED, OTHER_CLASS, PASSING_FAULTS, Item, ItemError
from evenblur.archive.ledger import Ledger
from evenblur.archive.result import Result
from evenblur.archive.sources import open_source
from evenblur.archive.worker import WorkerConfig, score_chunk
from evenblur.errors import ArchiveError, BadParameterError, TooLargeError
from evenblur.progress import say, track

RETRIED = (*PASSING_FAULTS, TooLargeError.code)  # The limit on size is a setting.
THOROUGH_SECONDS = 3600  # between a following scan's whole listings, which retry those
REST_RATIO = 10  # a following scan rests at least this many times as long as a listing took

KILLS_WORKER = Result("error", CRASHED, "Its worker died twice, perhaps for lack of memory.")


@dataclass(frozen=True)
class ScanOptions:
    """How a scan runs. None of it changes a result."""

    path: Path
    rescore: bool = False
    write_back: bool = False


class Scan:
    """`counts` is of this run: by status, and `unchanged`, `gone` and `written`."""

    def __init__(
        self, config: WorkerConfig, options: ScanOptions, ledger: Ledger, executor: Executor
    ) -> None:
        self._config, self._options, self._executor = config, options, executor
        self._source = open_source(config.source)
        self._listing_seconds = {True: 0.0, False: 0.0}  # by whether it was thorough
        self.ledger = ledger
        self.counts: Counter[str] = Counter()
        self.faults: Counter[str] = Counter()
        """The last pass's passing faults, by code."""

    def run(self) -> None:
        """One pass over the whole source."""
        self._pass(thorough=True)

    def follow(self, interval: float) -> None:
        """After `run`, keep scoring what arrives. Never returns."""
        last_thorough = time.monotonic()
        while True:
            time.sleep(max(interval, REST_RATIO * self._listing_seconds[False]))
            rest = max(THOROUGH_SECONDS, REST_RATIO * self._listing_seconds[True])
            thorough = time.monotonic() - last_thorough > rest
            if stored := self._pass(thorough=thorough):
                now = time.strftime("%Y-%m-%d %H:%M:%S")
                say(f"{now} Stored {stored:,} more. {self.describe_faults()}".strip())
            if thorough:
                last_thorough = time.monotonic()

    def describe_faults(self) -> str:
        counts = ", ".join(f"{count:,} {code}" for code, count in self.faults.most_common())
        return counts and f"To be tried again: {counts}."

    def close(self) -> None:
        self._source.close()

    def _pass(self, *, thorough: bool) -> int:
        """Returns the number of results stored."""
        source, start = self._config.source, time.monotonic()
        again = RETRIED if thorough else ()
        plan = self.ledger.plan(
            self._listing(thorough=thorough),
            whole=source.since is None and (thorough or not self._source.lists_arrivals_alone),
            rescore=self._options.rescore and thorough,
            again=[*again, OTHER_CLASS] if source.all_classes else again,
            overlooked=self._source.overlooked,
        )
        self._listing_seconds[thorough] = time.monotonic() - start
        self.counts["gone"] += plan.gone
        if thorough:
            self.counts["unchanged"] = plan.unchanged
        self.faults.clear()
        if plan.to_do:
            self.counts.update(track(self._score(), "Scoring", plan.to_do))
        if self._options.write_back:
            self._write_back()
        return plan.to_do

    def _listing(self, *, thorough: bool) -> Iterator[Item]:
        root = Path(self._config.source.address)
        own_files = {
            file.relative_to(root).as_posix()
            for file in database.files_of(self._options.path)
            if file.is_relative_to(root)
        }
        items: Iterable[Item]
        # A listing may rightly take hours, so one that hangs is only reported.
        slow = f"Still listing {self._config.source.address}, after {self._config.timeout:g} s."
        notice = threading.Timer(self._config.timeout, say, [slow])
        notice.daemon = True
        notice.start()
        try:
            items = track(self._source.items(), "Listing") if thorough else self._source.arrivals()
            yield from (item for item in items if item.name not in own_files)
        except ItemError as error:
            raise ArchiveError(
                f"{self._config.source.address} can't be listed. {error} Give the address of "
                "Orthanc or the root of a DICOMweb service, and credentials that may read it."
            ) from error
        finally:
            notice.cancel()

    def _score(self) -> Iterator[str]:
        """The status of each item, once it is stored."""
        work = partial(score_chunk, self._config)
        for chunk in dispatch(self._executor, work, self.ledger.to_do()):
            results = [(item, result or KILLS_WORKER) for item, result in chunk]
            self.ledger.record(results)
            self.faults.update(each.code for _, each in results if each.code in PASSING_FAULTS)
            yield from (result.status for _, result in results)

    def _write_back(self) -> None:
        for item, finding in self.ledger.unwritten():
            if self._source.write_back(item, finding):
                self.ledger.mark_written(item, finding)
                self.counts["written"] += 1


@contextmanager
def scanning(config: WorkerConfig, options: ScanOptions, executor: Executor) -> Iterator[Scan]:
    if options.write_back and config.source.protocol != "orthanc":
        raise BadParameterError("--write-back works only with the address of Orthanc's own API.")
    with database.writing(options.path) as connection:
        ledger = Ledger(connection, config.source, config.recipe)
        with closing(Scan(config, options, ledger, executor)) as scan:
            yield scan
