"""The pictures that the network learns from, and those that are held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from evenblur.arrays import Bytes
from evenblur.errors import DataSetError
from evenblur.files import find_pictures, read_frame
from evenblur.parallel import parallel_map
from evenblur.regions.scaling import resize, view_size
from evenblur.training.mask.dataset import Pair
from evenblur.training.simulation.defects import gaussian_blur

Item = TypeVar("Item")

HOLD_OUT = 10  # every tenth picture is kept for validation and for the region classifier
SOFT_SHARE = 0.09  # a picture of tissue with more soft parts than this is left out


class Labelled(NamedTuple):
    pixels: Bytes
    blurry: Bytes  # 255 where it is


@dataclass(frozen=True)
class Sources:
    labelled: Sequence[Labelled]
    photos: Sequence[Bytes]  # sharp all over
    tissue: Sequence[Bytes]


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


def read_tissue(folder: Path) -> list[Bytes]:
    pictures = read_pictures(find_pictures(folder))
    if crisp := [pixels for pixels in pictures if _soft_share(pixels) <= SOFT_SHARE]:
        return crisp
    raise DataSetError(f"{folder} holds no picture that is sharp all over.")


def read_pairs(pairs: Sequence[Pair]) -> list[Labelled]:
    return [
        Labelled(_viewed(frame.rgb), _viewed(blurry * np.uint8(255)))
        for frame, blurry in parallel_map(Pair.read, pairs)
    ]


def read_pictures(paths: Sequence[Path]) -> list[Bytes]:
    return [_viewed(frame.rgb) for frame in parallel_map(read_frame, paths)]


def _viewed(pixels: Bytes) -> Bytes:
    return resize(pixels, view_size(*pixels.shape[1::-1]))


def _soft_share(rgb: Bytes) -> float:
    """The share of a picture that has coarse structure but no fine detail near it."""
    luma = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse = (
        cv2.dilate(
            np.abs(gaussian_blur(luma, sigma) - gaussian_blur(luma, 2 * sigma)), np.ones((41, 41))
        )
        for sigma in (0.7, 3)
    )
    return float(np.mean((coarse > 2.5) & (fine < coarse / 2)))
