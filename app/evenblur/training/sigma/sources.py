"""The sharp pictures that scenes are cut from."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from evenblur.arrays import Bytes, Floats
from evenblur.blur.area import Area
from evenblur.blur.sigma.moments import bends, tile_moments
from evenblur.blur.sigma.tiles import TILE, View
from evenblur.training.simulation.chance import Chance, Shape

MAX_SIDE = 1024  # pixels; a larger picture is reduced, which also makes it crisper
MIN_SIDE = 2 * TILE
STRIDE = 40  # pixels between the tiles that map a source's focus
# Crispness is one level's bend over the next one's.
TYPICAL_CRISPNESS = 1.2  # of a sharp photo
VARIANCE_PER_FALL = 0.46  # squared pixels of blur that divide crispness by e, up to σ = 0.8
MIN_CRISPNESS = 0.35
MIN_COARSE_CRISPNESS = 0.45  # a level up, where grain on a soft background doesn't reach
MIN_RELATIVE_CRISPNESS = 0.5  # of the source's own, for a part to be in focus
MIN_BEND = 1  # squared grey levels; rounding alone leaves less
REDUCTION = 0.85


@dataclass(frozen=True)
class Source:
    layers: Bytes  # two channels: luma, and 255 where it is in focus
    crispness: float  # up to 1, for a typical sharp photo

    @property
    def sigma(self) -> float:
        """The blur that it has already."""
        return math.sqrt(-VARIANCE_PER_FALL * math.log(self.crispness))


def prepare(luma: Bytes) -> Source | None:
    """Reduce a picture until it is crisp, and map its focus.

    None for a picture that is too small or too soft.
    """
    scale = min(MAX_SIDE / max(luma.shape), 1)
    while scale * min(luma.shape) >= MIN_SIDE:
        reduced = cv2.resize(luma, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        fine, middle, coarse = _bends(reduced)
        crispness = np.median((fine / middle)[middle >= np.quantile(middle, 0.7)])
        crispness = min(float(crispness), TYPICAL_CRISPNESS)
        in_focus = fine > MIN_RELATIVE_CRISPNESS * crispness * middle
        in_focus &= middle > MIN_COARSE_CRISPNESS * coarse
        if crispness >= MIN_CRISPNESS and (middle[in_focus] > MIN_BEND).any():
            spread = cv2.resize(255 * in_focus.astype(np.uint8), reduced.shape[::-1])
            return Source(cv2.merge([reduced, spread]), crispness / TYPICAL_CRISPNESS)
        scale *= REDUCTION
    return None


def _bends(luma: Bytes) -> Floats:
    """A grid for each of the first three levels."""
    tops, lefts = (np.arange(0, side - TILE + 1, STRIDE, dtype=np.int32) for side in luma.shape)
    corners = np.stack(np.meshgrid(tops, lefts, indexing="ij"), axis=2).reshape(-1, 2)
    found = bends(tile_moments(View.of(Area(luma)), corners))[:, :3] + 1e-3
    return found.T.reshape(3, len(tops), len(lefts))


def crop(source: Source, shape: Shape, chance: Chance) -> tuple[Bytes, float]:
    """Part of the layers, turned, perhaps reduced, mirrored out if too small; and its own σ."""
    layers = source.layers
    turned = chance.happens(0.5)
    height, width = shape[::-1] if turned else shape
    room = min(max(min(len(layers) / height, layers.shape[1] / width), 1), 2.5)
    reduction = 1.0 if chance.happens(0.6) else chance.scale(1, room)
    rows, columns = round(height * reduction), round(width * reduction)
    left, top = chance.point([max(len(layers) - rows, 1), max(layers.shape[1] - columns, 1)])
    part = layers[top : top + rows, left : left + columns]
    missing = 0, rows - len(part), 0, columns - part.shape[1]
    part = cv2.copyMakeBorder(part, *missing, cv2.BORDER_REFLECT)
    method = chance.pick([cv2.INTER_AREA, cv2.INTER_CUBIC]) if reduction < 1.5 else cv2.INTER_AREA
    part = cv2.resize(part, (width, height), interpolation=method)
    part = cv2.flip(cv2.transpose(part) if turned else part, chance.whole(-1, 1))
    return part, source.sigma / reduction
