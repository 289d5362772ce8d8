"""Pictures that someone would keep or retake, and what a σ model finds in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from evenblur.arrays import Array, Flags
from evenblur.blur.area import AreaFinder
from evenblur.blur.sigma.assessment import Assessment
from evenblur.errors import BadParameterError, DataSetError
from evenblur.files import find_pictures, read_frame, read_still
from evenblur.media.frame import Frame
from evenblur.store.sigma import SigmaModel
from evenblur.training.csv_table import read_table
from evenblur.training.pictures import Picture, each_picture

KEEP, RETAKE = "keep", "retake"
FOLDERS = {"sharp": KEEP, "blurry": RETAKE}
UNDECIDED = ("", "unsure")
FOLDS = 5
MIN_GROUPS = 2  # of each label, so that each fold can be fitted


@dataclass(frozen=True)
class AssessedLabels:
    """The pictures that blur decides: those with evidence and no fault."""

    found: Sequence[Assessment]
    retake: Flags
    groups: Array
    undetermined: int = 0
    unreadable: int = 0

    def __post_init__(self) -> None:
        for label, members in (KEEP, ~self.retake), (RETAKE, self.retake):
            if len(set(self.groups[members])) < MIN_GROUPS:
                raise DataSetError(
                    f"At least {MIN_GROUPS} pictures to {label} are needed that can be judged, "
                    "from as many groups if they have groups."
                )

    @property
    def blurs(self) -> Array:
        return np.array([each.blur for each in self.found], float)

    def folds(self) -> list[tuple[Array, Array]]:
        """The pictures to fit to and those to hold out, for each fold. No group is split."""
        count = min(FOLDS, *(len(set(self.groups[self.retake == side])) for side in (False, True)))
        splits = StratifiedGroupKFold(count).split(self.groups, self.retake, self.groups)
        return [(rest, held) for rest, held in splits if len(held)]


def find_labels(labels: Path) -> list[Picture]:
    """From `DIR/{sharp,blurry}/[<group>/]`, or a CSV of `file`, `label`, `frame` and `group`."""
    return _in_folders(labels) if labels.is_dir() else _in_table(labels)


def assess_labels(
    pictures: Sequence[Picture], model: SigmaModel, find_area: AreaFinder
) -> AssessedLabels:
    read = list(each_picture(pictures, lambda _, frame: model.assess(find_area(frame)), "Scoring"))
    known = [(picture, found) for picture, found in read if found.blur and not found.fault]
    return AssessedLabels(
        [found for _, found in known],
        np.array([picture.label == RETAKE for picture, _ in known], bool),
        np.array([picture.group or picture.name for picture, _ in known]),
        undetermined=len(read) - len(known),
        unreadable=len(pictures) - len(read),
    )


def _in_folders(folder: Path) -> list[Picture]:
    pictures = []
    for name, label in FOLDERS.items():
        if not (folder / name).is_dir() or not (paths := find_pictures(folder / name)):
            raise DataSetError(
                f"There are no pictures in {folder / name}. Sort them into sharp/ and blurry/."
            )
        for path in paths:
            *parents, _ = path.relative_to(folder / name).parts
            group = parents[0] if parents else None
            pictures.append(Picture(label, partial(read_frame, path), str(path), group))
    return pictures


def _in_table(table: Path) -> list[Picture]:
    """Without a group, a video's frames stay together, since they share its name."""
    pictures = []
    for row in read_table(table, ("file", "label")):
        label = FOLDERS.get(row["label"].lower(), row["label"].lower())
        if label in (KEEP, RETAKE):
            read = partial(_read_row, row.file, row.frame)
            pictures.append(Picture(label, read, str(row.file), row["group"].casefold() or None))
        elif label not in UNDECIDED:
            raise row.error(f"{row['label']!r} is not a label. Write keep or retake.")
    return pictures


def _read_row(file: Path, frame: int | None) -> Frame:
    try:
        return read_still(file, frame)
    except BadParameterError as error:
        if frame is not None:
            raise
        raise DataSetError("It has several frames. Name one in the column `frame`.") from error
