"""Fetching and scoring one item, in a local worker or on a Dask cluster."""

import json
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self

from evenblur import defaults
from evenblur.archive import deadline
from evenblur.archive.item import (
    CRASHED,
    OUT_OF_MEMORY,
    TIMED_OUT,
    Item,
    ItemError,
    passing_fault,
    unreadable,
)
from evenblur.archive.ledger import Recipe
from evenblur.archive.result import Result, score_still, score_video
from evenblur.archive.sources import open_source
from evenblur.archive.sources.source import SourceConfig
from evenblur.errors import ArchiveError, EvenblurError, NoFileError, UnsupportedFormatError
from evenblur.files import is_picture_name
from evenblur.media.reader import Media, open_media
from evenblur.operations.options import FramesOptions
from evenblur.settings import settings
from evenblur.store.library import Library


@dataclass(frozen=True)
class WorkerConfig:
    """Every setting that bears on a result, fixed so that all workers give the same rows."""

    source: SourceConfig
    options: FramesOptions
    area_version: int | None
    """None with `area=full`, which takes no model."""
    max_pixels: int
    timeout: float
    """Seconds that an item may go without progress."""

    @classmethod
    def of(cls, source: SourceConfig, options: FramesOptions, timeout: float) -> Self:
        library = Library()
        version = library.entry("sigma", options.model).pick(options.version)
        options = options.model_copy(update={"version": version})
        area = None if options.area == "full" else library.entry("area", defaults.AREA_MODEL).active
        return cls(source, options, area, settings().max_pixels, timeout)

    @property
    def recipe(self) -> Recipe:
        options = self.options.model_dump(mode="json", exclude={"model", "version"})
        options["measures"] = sorted(set(options["measures"]))
        return Recipe(
            model=f"{self.options.model}/{self.options.version}",
            area_model=f"{defaults.AREA_MODEL}/{self.area_version}" if self.area_version else "",
            options=json.dumps(options, sort_keys=True),
            max_blur=self.options.max_blur,
        )


class Worker:
    def __init__(self, config: WorkerConfig) -> None:
        self._config = config
        self._source = open_source(config.source)
        self._in_folder = config.source.protocol == "folder"
        if self._in_folder and not Path(config.source.address).is_dir():
            raise ArchiveError(f"A worker has no {config.source.address}. Mount it there as well.")
        self._library = Library()
        # A fault in a model stops the scan here, rather than becoming every item's error.
        if config.area_version:
            self._library.pin("area", defaults.AREA_MODEL, config.area_version)
            self._library.area()
        self._library.sigma(config.options.model, config.options.version)

    def process(self, item: Item) -> Result:
        """Raises only what should stop the whole scan."""
        facts: dict[str, Any] = {} if self._in_folder else _uids(item.name)
        timeout = self._config.timeout
        try:
            result = deadline.Deadline(timeout).run(partial(self._fetch_and_score, item, facts))
        except ArchiveError:
            raise
        except Exception as error:
            result = self._failure(item, error)
        return replace(result, **facts)

    def _fetch_and_score(self, item: Item, facts: dict[str, Any]) -> Result:
        """Adds what the file's header says to `facts`, which a failure keeps too."""
        if problem := item.problem or self._source.screen(item):
            return Result.of(problem)
        with (
            self._source.open(item) as file,
            open_media(deadline.watched(file), max_pixels=self._config.max_pixels) as media,
        ):
            facts |= _facts(media)
            score = score_video if media.is_sequence else score_still
            return score(media, self._library, self._config.options)

    def _failure(self, item: Item, error: Exception) -> Result:
        if isinstance(error, ItemError):
            return Result.of(unreadable(error))
        if isinstance(error, MemoryError):
            return Result.of(passing_fault(OUT_OF_MEMORY, "Memory ran out. Use fewer workers."))
        if isinstance(error, deadline.OverdueError):
            detail = f"It made no progress for {self._config.timeout:g} s."
            return Result.of(passing_fault(TIMED_OUT, detail))
        if not isinstance(error, EvenblurError):
            # Its text could quote the file.
            return Result("error", CRASHED, f"Scoring it raised {type(error).__name__}.")
        # Every file in a folder is tried, whatever its name. Its name decides what failing means.
        stray = self._in_folder and not is_picture_name(item.name.rpartition("/")[2])
        if stray and isinstance(error, UnsupportedFormatError | NoFileError):
            return Result("skipped", error.code, str(error))
        return Result("error", error.code, str(error))


def score_chunk(config: WorkerConfig, items: list[Item]) -> list[Result]:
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
