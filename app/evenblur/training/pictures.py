"""Pictures to learn from or to measure, and working through them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from evenblur.errors import DataSetError, EvenblurError
from evenblur.files import find_pictures, read_frame
from evenblur.media.frame import Frame
from evenblur.parallel import parallel_map
from evenblur.progress import say, track

Result = TypeVar("Result")


@dataclass(frozen=True)
class Picture:
    label: str
    read: Callable[[], Frame]
    name: str = "a picture"
    group: str | None = None  # a patient or a specimen; one name is one group in all classes


def find_labelled(folder: Path) -> list[Picture]:
    """From a folder laid out as `<class>/[<group>/]<image>`."""
    pictures = []
    for path in find_pictures(folder):
        *parents, _ = path.relative_to(folder).parts
        if parents:
            group = parents[1] if len(parents) > 1 else None
            pictures.append(Picture(parents[0], partial(read_frame, path), str(path), group))
    if not pictures:
        raise DataSetError(
            f"{folder} has no class folders with pictures. Lay it out as <class>/[<group>/]<image>."
        )
    return pictures


def each_picture(
    pictures: Sequence[Picture], work: Callable[[int, Frame], Result], description: str
) -> Iterator[tuple[Picture, Result]]:
    """Work on each picture's index and frame, on all cores. A bad one is named and left out."""

    def attempt(index: int) -> Result | EvenblurError:
        try:
            return work(index, pictures[index].read())
        except EvenblurError as error:
            return error

    results = track(parallel_map(attempt, range(len(pictures))), description, len(pictures))
    for picture, result in zip(pictures, results, strict=True):
        if isinstance(result, EvenblurError):
            say(f"Left out {picture.name}: {str(result).removeprefix(f'{picture.name}: ')}")
        else:
            yield picture, result
