"""Fetching and scoring one item, in a local worker or on a Dask cluster."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self

from evenblur.archive import deadline, evidence
from evenblur.archive.item import (
    CRASHED,
    OUT_OF_MEMORY,
    TIMED_OUT,
    Item,
    ItemError,
    passing_fault,
    unreadable,
)
from evenblur.archive.outcome import Outcome
from evenblur.archive.sources import open_source
from evenblur.archive.sources.source import SourceConfig
from evenblur.errors import ArchiveError, EvenblurError, NoFileError, UnsupportedFormatError
from evenblur.files import is_picture_name
from evenblur.media.reader import Media, open_media
from evenblur.operations.frames import TIME_DIGITS, FramesOptions
from evenblur.operations.score import observe
from evenblur.operations.verdict import DECIMALS
from evenblur.settings import settings
from evenblur.store.library import Library


@dataclass(frozen=True)
class WorkerConfig:
    """Every setting that bears on a result, fixed so that all workers give the same rows."""

    source: SourceConfig
    options: FramesOptions
    max_pixels: int
    timeout: float
    """Seconds that an item may go without progress."""

    @classmethod
    def of(cls, source: SourceConfig, options: FramesOptions, timeout: float) -> Self:
        version = Library().entry("sigma", options.model).pick(options.version)
        options = options.model_copy(update={"version": version})
        return cls(source, options, settings().max_pixels, timeout)

    @property
    def model(self) -> str:
        return f"{self.options.model}/{self.options.version}"

    @property
    def options_key(self) -> str:
        """The options but for the model, in one spelling."""
        options = self.options.model_dump(mode="json", exclude={"model", "version"})
        return json.dumps(options | {"measures": sorted(set(options["measures"]))}, sort_keys=True)


class Worker:
    def __init__(self, config: WorkerConfig) -> None:
        self._config, self._options = config, config.options
        self._rules = evidence.Rules.of(dict(config.options))
        self._source = open_source(config.source)
        self._in_folder = config.source.protocol == "folder"
        if self._in_folder and not Path(config.source.address).is_dir():
            raise ArchiveError(f"A worker has no {config.source.address}. Mount it there as well.")
        self._library = Library()
        # A fault in the model stops the scan here, rather than becoming every item's error.
        self._library.sigma(config.options.model, config.options.version)

    def process(self, item: Item) -> Outcome:
        """Raises only what should stop the whole scan."""
        facts: dict[str, Any] = {} if self._in_folder else _uids(item.name)
        timeout = self._config.timeout
        try:
            outcome = deadline.Deadline(timeout).run(partial(self._fetch_and_score, item, facts))
        except ArchiveError:
            raise
        except Exception as error:
            outcome = self._failure(item, error)
        return replace(outcome, **facts)

    def _fetch_and_score(self, item: Item, facts: dict[str, Any]) -> Outcome:
        """Adds what the file's header says to `facts`, which a failure keeps too."""
        if problem := item.problem or self._source.screen(item):
            return Outcome.of(problem)
        with (
            self._source.open(item) as file,
            open_media(deadline.watched(file), max_pixels=self._config.max_pixels) as media,
        ):
            facts |= _facts(media)
            score = self._score_frames if media.is_sequence else self._score_still
            return evidence.judged(score(media), self._rules)

    def _score_still(self, media: Media) -> Outcome:
        seen = observe(media.frame(), self._library, self._options)
        return Outcome(
            "scored",
            width=seen.width,
            height=seen.height,
            frames=1,
            reason=seen.fault or ("motion" if seen.moved else None),
            blur=seen.blur,
            valid_fraction=seen.valid_fraction,
            measures=json.dumps(seen.measures),
            evidence=evidence.pack_tiles(seen),
        )

    def _score_frames(self, media: Media) -> Outcome:
        options = self._options.model_copy(update={"measures": ("sigma",)})
        frames, valid, reasons = bytearray(), 0.0, Counter[str | None]()
        for index, seconds, frame in media.frames(options.every):
            seen = observe(frame, self._library, options)
            time = None if seconds is None else round(seconds, TIME_DIGITS)
            frames += evidence.pack_frame(seen, index, time, self._rules)
            valid += seen.valid_fraction
            reasons[seen.fault] += 1
        blur = evidence.median_blur(bytes(frames))
        return Outcome(
            "scored",
            width=seen.width,
            height=seen.height,
            frames=media.count,
            reason=reasons.most_common(1)[0][0] if blur is None else None,
            blur=blur,
            valid_fraction=round(valid / reasons.total(), DECIMALS),
            scored_frames=reasons.total(),
            evidence=bytes(frames),
        )

    def _failure(self, item: Item, error: Exception) -> Outcome:
        if isinstance(error, ItemError):
            return Outcome.of(unreadable(error))
        if isinstance(error, MemoryError):
            return Outcome.of(passing_fault(OUT_OF_MEMORY, "Memory ran out. Use fewer workers."))
        if isinstance(error, deadline.OverdueError):
            detail = f"It made no progress for {self._config.timeout:g} s."
            return Outcome.of(passing_fault(TIMED_OUT, detail))
        if not isinstance(error, EvenblurError):
            # Its text could quote the file.
            return Outcome("error", CRASHED, f"Scoring it raised {type(error).__name__}.")
        # Every file in a folder is tried, whatever its name. Its name decides what failing means.
        stray = self._in_folder and not is_picture_name(item.name.rpartition("/")[2])
        if stray and isinstance(error, UnsupportedFormatError | NoFileError):
            return Outcome("skipped", error.code, str(error))
        return Outcome("error", error.code, str(error))


def score_chunk(config: WorkerConfig, items: list[Item]) -> list[Outcome]:
    return [*map(_worker_for(config).process, items)]


@lru_cache(maxsize=4)
def _worker_for(config: WorkerConfig) -> Worker:
    """A process keeps its model and its connections from one chunk to the next."""
    return Worker(config)


def _uids(name: str) -> dict[str, str]:
    """From an instance's name, so that an unreadable one is still filed under its study."""
    columns = ("study_uid", "series_uid", "instance_uid")
    return {column: uid for column, uid in zip(columns, name.split("/"), strict=False) if uid}


def _facts(media: Media) -> dict[str, str | None]:
    if (dicom := media.dicom) is None:
        return {"format": media.format}
    return {
        "format": media.format,
        "study_uid": dicom.study_uid,
        "series_uid": dicom.series_uid,
        "instance_uid": dicom.sop_instance_uid,
        "device": dicom.device_model,
    }
