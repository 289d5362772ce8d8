"""Reading pictures from paths."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evenblur.errors import BadParameterError, EvenblurError, NoFileError
from evenblur.media.frame import Frame
from evenblur.media.reader import Media, open_media
from evenblur.settings import settings


@contextmanager
def open_path(path: Path) -> Iterator[Media]:
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        raise NoFileError("This is a folder that can't be read. Check its permissions.")
    if not stat.S_ISREG(mode):  # Opening a pipe would wait for ever.
        raise NoFileError("This is not a regular file. Save the picture to one.")
    with path.open("rb") as file, open_media(file, max_pixels=settings().max_pixels) as media:
        yield media


def read_still(path: Path, index: int | None, *, colour: bool = True) -> Frame:
    """A still, or the chosen frame of a sequence. No first frame stands in for a whole video."""
    with open_path(path) as media:
        if index is None and media.is_sequence:
            raise BadParameterError("This is a video or has several frames. Pick one with --frame.")
        return media.frame(index or 0, colour=colour)


def read_frame(path: Path, index: int = 0) -> Frame:
    """A fully decoded frame, for data sets: an error names the file."""
    try:
        return read_still(path, index)
    except EvenblurError as error:
        raise type(error)(f"{path}: {error}") from error
