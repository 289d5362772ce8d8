"""The rows of `evenblur score`: one for a still, and one for each frame of a video."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evenblur.cli.output import each_file, printable
from evenblur.errors import EvenblurError
from evenblur.files import open_path, write_whole
from evenblur.media.encode import encode
from evenblur.media.reader import Media
from evenblur.operations.frames import FramesOptions, Summary, score_frames
from evenblur.operations.score import Score, score
from evenblur.progress import say
from evenblur.store.library import Library

Row = dict[str, Any]


@dataclass
class Scorer:
    library: Library
    options: FramesOptions
    frame: int | None  # the one to take of a video
    best_folders: Mapping[Path, Path]  # where each video's best frames go
    as_json: bool
    summaries: list[str] = field(default_factory=list)  # of the videos, to follow a table

    def rows(self, files: Sequence[Path]) -> Iterator[tuple[Path, Row | EvenblurError]]:
        """Stills are scored ahead on all cores. A video's rows come as its frames are done."""
        for path, still in each_file(files, self._still, "Scoring"):
            if still is not None:
                yield path, still
                continue
            try:
                yield from ((path, row) for row in self._video(path))
            except EvenblurError as error:
                say(f"{printable(path)}: {error}")
                yield path, error

    def _still(self, path: Path) -> Row | None:
        with open_path(path) as media:
            if self.frame is None and media.is_sequence:
                return None
            frame = media.frame(self.frame or 0)
            return self._row(score(frame, self.library, self.options, frames=media.count))

    def _video(self, path: Path) -> Iterator[Row]:
        with open_path(path) as media:
            for line in score_frames(media, self.library, self.options):
                if not isinstance(line, Summary):
                    yield self._row(line)
                    continue
                if self.as_json:
                    yield line.model_dump()
                else:
                    self.summaries.append(_describe(path, line))
                if folder := self.best_folders.get(path):
                    _save_best(media, line, folder)

    def _row(self, result: Score) -> Row:
        row = result.model_dump()
        return row if self.as_json else row | row["measures"]


def _save_best(media: Media, summary: Summary, folder: Path) -> None:
    for best in summary.best:
        picture = encode(media.frame(best.frame, colour=True), "png")
        write_whole(folder / f"frame-{best.frame:06}.png", picture)


def _describe(path: Path, summary: Summary) -> str:
    best = ", ".join(str(best.frame) for best in summary.best) or "none"
    usable = f"{summary.usable_frames} of {summary.scored} frames usable"
    return f"{printable(path)}: {usable}; best: {best}"
