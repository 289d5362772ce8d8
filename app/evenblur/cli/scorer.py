"""The rows of `evenblur score`: one for a still, and one for each frame of a video."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evenblur.cli.output import each_file, failure, printable
from evenblur.cli.places import mirror
from evenblur.errors import EvenblurError
from evenblur.files import check_folder, check_outputs, open_path, write_whole
from evenblur.media.encode import encode
from evenblur.media.reader import Media
from evenblur.operations.frames import Summary, score_frames
from evenblur.operations.options import FramesOptions
from evenblur.operations.score import Score, score
from evenblur.store.library import Library

Row = dict[str, Any]


@dataclass
class Scorer:
    library: Library
    options: FramesOptions
    frame: int | None  # the one to take of a video
    best_folders: Mapping[Path, Path]  # where each video's best frames go
    overwrite: bool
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
            except (EvenblurError, OSError) as error:
                yield path, failure(path, error)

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
                    _save_best(media, line, folder, overwrite=self.overwrite)

    def _row(self, result: Score) -> Row:
        row = result.model_dump()
        return row if self.as_json else row | row["measures"]


def best_folders(paths: Sequence[Path], output: Path, *, overwrite: bool) -> dict[Path, Path]:
    """A folder for each input's best frames. Any frame saved there before may be replaced."""
    folders = mirror(paths, output, "")
    saved = [path for folder in folders.values() for path in sorted(folder.glob("frame-*.png"))]
    check_outputs(saved, folders, replace=overwrite)
    check_folder(output)
    return folders


def _save_best(media: Media, summary: Summary, folder: Path, *, overwrite: bool) -> None:
    for best in summary.best:
        picture = encode(media.frame(best.frame, colour=True), "png")
        write_whole(folder / f"frame-{best.frame:06}.png", picture, replace=overwrite)


def _describe(path: Path, summary: Summary) -> str:
    verdict = "usable" if summary.usable else f"not usable ({summary.reason})"
    count = f"{summary.usable_frames} of {summary.scored} frames usable"
    best = ", ".join(str(best.frame) for best in summary.best) or "none"
    stretches = (f"\n  unusable: {stretch}" for stretch in summary.stretches)
    return f"{printable(path)}: {verdict}; {count}; best: {best}{''.join(stretches)}"
