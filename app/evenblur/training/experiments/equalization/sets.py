"""The training and the evaluation set of a folder."""

import re
from collections import Counter
from functools import partial
from pathlib import Path

from evenblur.errors import DataSetError
from evenblur.files import find_pictures, read_frame
from evenblur.training.pictures import Picture, find_labelled

KYLBERG_NAME = re.compile(r"(?P<label>\w+)-(?P<sample>[a-d])-p\d+")


def find_sets(folder: Path) -> tuple[list[Picture], list[Picture]]:
    """`train/` and `test/`, or else Kylberg's samples a and b, which the paper uses."""
    if (folder / "train").is_dir() and (folder / "test").is_dir():
        training, evaluation = find_labelled(folder / "train"), find_labelled(folder / "test")
    else:
        training, evaluation = _kylberg_sample(folder, "a"), _kylberg_sample(folder, "b")
    learnt, tested = (Counter(each.label for each in part) for part in (training, evaluation))
    if len(learnt) < 2 or set(learnt) != set(tested) or min((learnt & tested).values()) < 2:
        raise DataSetError(
            f"{folder} needs train/<class>/ and test/<class>/ with the same classes, two or more, "
            "and at least two pictures in each; or the Kylberg set with its own file names, such "
            "as blanket1-a-p001.png."
        )
    return training, evaluation


def _kylberg_sample(folder: Path, sample: str) -> list[Picture]:
    return [
        Picture(name["label"], partial(read_frame, path), str(path))
        for path in find_pictures(folder)
        if (name := KYLBERG_NAME.fullmatch(path.stem)) and name["sample"] == sample
    ]
