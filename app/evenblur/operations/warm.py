"""Running each stored version once: this proves it, and compiles or loads its kernels."""

from collections.abc import Callable, Iterator
from functools import cache

import cv2
import numpy as np

from evenblur.defaults import Kind
from evenblur.errors import DamagedModelError, EvenblurError, UnknownModelError
from evenblur.media.frame import Frame
from evenblur.operations.classify import classify
from evenblur.operations.equalize import equalize
from evenblur.operations.features import features
from evenblur.operations.mask import mask
from evenblur.operations.options import (
    ClassifyOptions,
    EqualizeOptions,
    FeatureOptions,
    MaskOptions,
    ScoreOptions,
)
from evenblur.operations.score import score
from evenblur.store import registry
from evenblur.store.library import Library
from evenblur.store.registry import Entry
from evenblur.texture.descriptors import DESCRIPTORS

_OPERATIONS: dict[Kind, tuple[Callable[..., object], type, str]] = {
    "sigma": (score, ScoreOptions, "model"),
    "profile": (equalize, EqualizeOptions, "profile"),
    "texture": (classify, ClassifyOptions, "model"),
    "mask": (mask, MaskOptions, "model"),
}


def warm(library: Library, entry: Entry, version: int) -> None:
    """Raises where the version, or one that it refers to, is missing or damaged."""
    try:
        for frame in _samples():
            if entry.kind == "area":
                library.model("area", entry.name, version).find(frame)
            else:
                operation, options, field = _OPERATIONS[entry.kind]
                operation(frame, library, options(**{field: entry.name}, version=version))
    except UnknownModelError as error:
        manifest = entry.folder / str(version) / registry.MANIFEST
        raise DamagedModelError(f"{manifest} can't be used. {error}") from error


def warm_all(library: Library) -> Iterator[tuple[Entry, int, EvenblurError | None]]:
    """Each version, with its fault if it has one."""
    for entry in library.entries():
        for version in sorted({*entry.versions, entry.active}):
            try:
                warm(library, entry, version)
            except EvenblurError as fault:
                yield entry, version, fault
            else:
                yield entry, version, None


def warm_descriptors(library: Library) -> None:
    for name in DESCRIPTORS:
        features(_samples()[-1], library, FeatureOptions(descriptor=name))


@cache
def _samples() -> tuple[Frame, ...]:
    """A plain picture, and two with what a scope adds, which takes other kernels."""
    blocks = np.random.default_rng(0).integers(70, 200, (25, 30, 3), np.uint8)
    plain = cv2.resize(blocks, (180, 150), interpolation=cv2.INTER_NEAREST)
    bordered = cv2.copyMakeBorder(plain, 24, 24, 40, 40, cv2.BORDER_CONSTANT)
    cv2.putText(bordered, "12:30", (20, 50), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255))
    cv2.circle(bordered, (150, 120), 4, (255, 255, 255), cv2.FILLED)
    with_panel = cv2.GaussianBlur(bordered, (0, 0), 4)
    with_panel[110:170, 50:120] = 40
    return Frame(plain), Frame(bordered), Frame(with_panel)
