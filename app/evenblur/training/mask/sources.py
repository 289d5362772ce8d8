"""The pictures that the mask's network learns from, and random pieces of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.blur.scaling import Size, resize, view_size
from evenblur.errors import DataSetError
from evenblur.files import find_pictures, read_frame
from evenblur.parallel import parallel_map
from evenblur.training.mask.dataset import Pair
from evenblur.training.simulation.chance import Chance
from evenblur.training.simulation.colour import recolour
from evenblur.training.simulation.sources import Sources

Item = TypeVar("Item")

HOLD_OUT = 10  # every tenth picture is kept for validation and for the region classifier
SMALL_SIDE = 200  # pixels; a smaller copy stands for a picture that is small itself
CLOSEST = 0.55  # the least share of a picture's width that a piece is meant to show


class Labelled(NamedTuple):
    pixels: Bytes
    blurry: Bytes  # 255 where it is


@dataclass(frozen=True)
class MaskSources:
    labelled: Sequence[Labelled]
    photos: Sequence[Bytes]  # sharp all over
    everyday: Sequence[Bytes]  # whole scenes that were taken as sharp
    simulated: Sources


def split(items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """What is learned from, and what is held out."""
    learned = [item for number, item in enumerate(items, 1) if number % HOLD_OUT]
    return learned, list(items[HOLD_OUT - 1 :: HOLD_OUT])


def find_photos(folder: Path, soft: Path | None) -> list[Path]:
    """Those that the file `soft` doesn't name on any line."""
    names = set(soft.read_text(encoding="utf-8-sig").splitlines()) if soft else set()
    if photos := [path for path in find_pictures(folder) if path.name not in names]:
        return photos
    raise DataSetError(f"{folder} holds no photo to learn from.")


def read_pairs(pairs: Sequence[Pair]) -> list[Labelled]:
    return [
        Labelled(_viewed(frame.rgb), _viewed(blurry * np.uint8(255)))
        for frame, blurry in parallel_map(Pair.read, pairs)
    ]


def read_pictures(paths: Sequence[Path]) -> list[Bytes]:
    return [_viewed(frame.rgb) for frame in parallel_map(read_frame, paths)]


def _viewed(pixels: Bytes) -> Bytes:
    return resize(pixels, view_size(*pixels.shape[1::-1]))


def any_piece(
    pictures: Sequence[Labelled], size: Size, chance: Chance, *, close: bool = False
) -> Labelled:
    """Recoloured, and of about the shape of `size`. Unless `close`, most are nearly the whole."""
    pixels, blurry = chance.pick(pictures)
    if (pixels.shape[0] > pixels.shape[1]) != (size[1] > size[0]) and chance.happens(0.6):
        pixels, blurry = cv2.transpose(pixels), cv2.transpose(blurry)
    room = np.array(pixels.shape[1::-1])
    zoom = min((room / size).min(), 2 if min(size) < SMALL_SIDE else 4)
    zoom *= CLOSEST if close else 1 - (1 - CLOSEST) * chance.random() ** 2
    width, height = np.minimum(np.int32(zoom * chance.uniform(0.87, 1.2, 2) * size), room)
    left, top = chance.integers(room - (width, height) + 1)
    window = np.s_[top : top + height, left : left + width]
    pixels, blurry = pixels[window], blurry[window]
    for axis, probability in ((1, 0.5), (0, 0.08)):
        if chance.happens(probability):
            pixels, blurry = cv2.flip(pixels, axis), cv2.flip(blurry, axis)
    if chance.happens(0.25):
        pixels = cv2.transform(pixels, chance.permutation(np.eye(3)))
    return Labelled(recolour(pixels, chance), np.ascontiguousarray(blurry))


def lone_subject(pictures: Sequence[Labelled], size: Size, chance: Chance) -> Labelled:
    """Of three pieces, the one whose sharp part keeps clearest of the sides."""
    pieces = (any_piece(pictures, size, chance) for _ in range(3))
    return max(
        pieces, key=lambda piece: piece.blurry[[0, -1]].mean() + piece.blurry[:, [0, -1]].mean()
    )


def sharpest_piece(pictures: Sequence[Labelled], size: Size, chance: Chance) -> Labelled:
    """Of a dozen close pieces, the one with the least blur."""
    pieces = (any_piece(pictures, size, chance, close=True) for _ in range(12))
    return min(pieces, key=lambda piece: cv2.mean(piece.blurry)[0])
