"""The real pictures that simulated ones are made from: sharp photos, tissue and graded frames."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from evenblur.arrays import Array, Bytes, Floats
from evenblur.blur.area import Area
from evenblur.blur.sigma.moments import curvatures, tile_moments
from evenblur.blur.sigma.tiles import TILE, View
from evenblur.defaults import FIELD_DIAGONAL, MAX_BLUR, Fault
from evenblur.errors import DataSetError
from evenblur.files import find_pictures, read_frame
from evenblur.parallel import parallel_map
from evenblur.training.csv_table import TableRow, read_table
from evenblur.training.simulation.defects import gaussian_blur

MAX_PHOTOS = 1000  # every worker holds them all
MAX_SIDE = 1024  # pixels; a larger photo is reduced, which also makes it crisper
MIN_SIDE = 2 * TILE
STRIDE = 40  # pixels between the tiles that map a photo's focus
# Crispness is the energy of the second derivative at one level of a pyramid over the next one's.
TYPICAL_CRISPNESS = 1.2  # of a sharp photo
VARIANCE_PER_FALL = 0.46  # squared pixels of blur that divide crispness by e, up to σ = 0.8
MIN_CRISPNESS = 0.35
MIN_COARSE_CRISPNESS = 0.45  # a level up, where grain on a soft background doesn't reach
MIN_RELATIVE_CRISPNESS = 0.5  # of the photo's own, for a part to be in focus
MIN_ENERGY = 1  # squared grey levels; rounding alone leaves less
REDUCTION = 0.85

# The `blur` that a grade stands for. The line between keep and retake is `MAX_BLUR`.
GRADE_BLURS = {1: 0.7, 2: 1.2, 2.5: MAX_BLUR, 3: 2.4, 4: 4.8}
GRADE_DOUBT = 0.2  # the natural logarithm of the ratio by which such a `blur` may be off
TISSUE_SIGMA = 0.7  # pixels that sharp tissue without a grade is taken to have
FAULTS: dict[str, Fault] = {
    "smoke": "obscured",
    "covered": "obscured",
    "no-tissue": "no-scene",
    "dark": "dark",
    "overexposed": "overexposed",
}
GRAIN_SIGMA = 3  # pixels; what a very blurry frame holds that is finer than this is grain
MIN_GRAIN_SIGMA = 5  # pixels of blur from which a frame counts as very blurry
BORDER_LEVEL = 30


@dataclass(frozen=True)
class Photo:
    luma: Bytes
    focus: Bytes  # 255 where it is in focus
    sigma: float  # the blur that it has already, in pixels
    group: str


@dataclass(frozen=True)
class ScopeFrame:
    luma: Bytes
    field: Bytes | None  # 255 in the field of view, where someone has outlined it
    tissue: Bytes  # the largest part with no border in it
    sigma: float  # the blur that it has already, in pixels
    group: str
    grade: float | None = None
    cause: str = ""

    @property
    def fault(self) -> Fault | None:
        return FAULTS.get(self.cause)


@dataclass(frozen=True)
class Sources:
    photos: Sequence[Photo]
    frames: Sequence[ScopeFrame] = ()
    grains: Sequence[Array] = field(default=())

    @classmethod
    def read(cls, sharp: Path, tissue: Path | None = None, graded: Path | None = None) -> Self:
        """`graded` is a CSV with `file`, `group`, `grade` and `cause`."""
        frames = list(parallel_map(_read_tissue, find_pictures(tissue))) if tissue else []
        if graded:
            frames += parallel_map(_read_graded, read_table(graded, ("file", "group", "grade")))
        return cls(_read_photos(sharp), frames, list(_grains(frames)))

    def split(self, share: float) -> tuple["Sources", "Sources"]:
        """Those to learn from, and `share` of the photos and of the frames' groups to hold out."""
        held = {
            *_every_few(sorted({photo.group for photo in self.photos}), share),
            *_every_few(sorted({frame.group for frame in self.frames if frame.grade}), share),
        }

        def part(*, held_out: bool) -> "Sources":
            photos = [each for each in self.photos if (each.group in held) == held_out]
            frames = [each for each in self.frames if (each.group in held) == held_out]
            return replace(self, photos=photos, frames=frames, grains=list(_grains(frames)))

        return part(held_out=False), part(held_out=True)


def _every_few(groups: Sequence[str], share: float) -> Sequence[str]:
    return groups[1 :: round(1 / share)]


def _read_photos(folder: Path) -> list[Photo]:
    paths = find_pictures(folder)
    paths = paths[:: math.ceil(len(paths) / MAX_PHOTOS) or 1]
    photos = list(filter(None, parallel_map(_read_photo, paths)))
    if len(photos) < 2:
        raise DataSetError(
            f"{folder} needs at least 2 sharp pictures of {MIN_SIDE} pixels a side or more."
        )
    return photos


def _read_photo(path: Path) -> Photo | None:
    """Reduce a photo until it is crisp, and map its focus. None if it is too small or too soft."""
    luma = read_frame(path).luma
    scale = min(MAX_SIDE / max(luma.shape), 1)
    while scale * min(luma.shape) >= MIN_SIDE:
        reduced = cv2.resize(luma, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        fine, middle, coarse = _energies(reduced)
        crispness = np.median((fine / middle)[middle >= np.quantile(middle, 0.7)])
        crispness = min(float(crispness), TYPICAL_CRISPNESS)
        in_focus = fine > MIN_RELATIVE_CRISPNESS * crispness * middle
        in_focus &= middle > MIN_COARSE_CRISPNESS * coarse
        if crispness >= MIN_CRISPNESS and (middle[in_focus] > MIN_ENERGY).any():
            focus = cv2.resize(255 * in_focus.astype(np.uint8), reduced.shape[::-1])
            variance = VARIANCE_PER_FALL * math.log(TYPICAL_CRISPNESS / crispness)
            return Photo(reduced, focus, math.sqrt(variance), str(path))
        scale *= REDUCTION
    return None


def _energies(luma: Bytes) -> Floats:
    """A grid for each of the first three levels."""
    tops, lefts = (np.arange(0, side - TILE + 1, STRIDE, dtype=np.int32) for side in luma.shape)
    corners = np.stack(np.meshgrid(tops, lefts, indexing="ij"), axis=2).reshape(-1, 2)
    found = curvatures(tile_moments(View.of(Area(luma)), corners))[:, :3] + 1e-3
    return found.T.reshape(3, len(tops), len(lefts))


def _read_tissue(path: Path) -> ScopeFrame:
    luma = read_frame(path).luma
    return ScopeFrame(luma, np.full_like(luma, 255), luma, TISSUE_SIGMA, "tissue")


def _read_graded(row: TableRow) -> ScopeFrame:
    """A frame's field of view, if someone has outlined it, is `fields/<its name>.png`."""
    try:
        grade = float(row["grade"].replace(",", "."))
    except ValueError as error:
        raise row.error(f"{row['grade']!r} is not a grade from 1 to 4.") from error
    luma = read_frame(row.file, row.frame or 0).luma
    outline = row.table.parent / "fields" / f"{row.file.stem}.png"
    outlined = read_frame(outline).luma if outline.exists() else None
    lit = cv2.inRange(cv2.blur(luma, (9, 9)), BORDER_LEVEL, 255) if outlined is None else outlined
    left, top, width, height = cv2.boundingRect(lit if lit.any() else ~lit)
    for margin in np.arange(0.01, 0.21, 0.02):
        rows, columns = round(margin * height), round(margin * width)
        inner = np.s_[top + rows : top + height - rows, left + columns : left + width - columns]
        if cv2.mean(lit[inner])[0] > 254.5:
            break
    blur = math.exp(np.interp(grade, list(GRADE_BLURS), np.log(list(GRADE_BLURS.values()))))
    sigma = blur * math.hypot(width, height) / FIELD_DIAGONAL
    return ScopeFrame(
        luma, outlined, luma[inner].copy(), sigma, row["group"], grade, row["cause"].lower()
    )


def _grains(frames: Iterable[ScopeFrame]) -> Iterable[Array]:
    """Real grain, with a deviation of 1, from the two blurriest frames of each group."""
    blurry = (each for each in frames if each.sigma >= MIN_GRAIN_SIGMA and not each.fault)
    ranked = sorted(blurry, key=lambda each: (each.group, -each.sigma))
    for _, members in groupby(ranked, lambda each: each.group):
        for frame in list(members)[:2]:
            pixels = frame.tissue[8:-8, 8:-8].astype(np.float32)
            grain = pixels - gaussian_blur(pixels, GRAIN_SIGMA)
            if (deviation := 1.48 * np.median(abs(grain[::3, ::3]))) > 0.5:
                yield (grain / deviation).clip(-4, 4).astype(np.float32)
