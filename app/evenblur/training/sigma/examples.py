"""From shots to what the networks learn from: the very inputs that serving computes."""

import math
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from evenblur.arrays import Array, Floats
from evenblur.blur.area import Area, find_area, full_area
from evenblur.blur.scaling import resize
from evenblur.blur.sigma.assessment import FAULTS, MAP_CELLS, field_scale
from evenblur.blur.sigma.features import Tiles, describe
from evenblur.blur.sigma.overview import Overview, overview_of
from evenblur.blur.sigma.tiles import MIN_SIDE, TILE, View
from evenblur.media.frame import Frame
from evenblur.store.onnx_model import OnnxModel
from evenblur.training.simulation import content
from evenblur.training.simulation.chance import Chance, Shape
from evenblur.training.simulation.shots import (
    FAULT_RATIO,
    SCENES,
    Shot,
    draw_frame,
    draw_shot,
    draw_snapshot,
)
from evenblur.training.simulation.sources import Sources

REAL_SHARE = 0.18
# Tiles are to be exact about fine blur, which only photos and patterns are known to lack.
TILE_SCENES = SCENES | {content.photo: 1.0, content.pattern: 0.25, content.faint_photo: 0.2}
LEAST_SIGMA = 0.25  # pixels; less blur leaves no trace, and a logarithm needs a floor
RELIEF_SIDE = 8 * MAP_CELLS  # pixels of the copy on which evidence is sought
MIN_RELIEF = 0.6  # grey levels of noiseless structure that count as evidence


@dataclass(frozen=True)
class TileExample:
    """A target that is not known is NaN."""

    tiles: Tiles
    log_sigma: float  # NaN for a blank picture
    doubt: float
    tile_log_sigmas: Floats


@dataclass(frozen=True)
class OverviewExample:
    of_tiles: TileExample
    overview: Overview
    scale: float  # turns σ into blur against the field
    kinds: Floats  # whether it is a scope's frame, moved, and blank
    faults: Floats  # the probability of none, and of each
    maps: Floats  # the departure from the picture's log σ, and the evidence


def draw_tiles(
    sources: Sources, area_weights: bytes, snapshots: bool, chance: Chance
) -> TileExample:
    """A small picture. The tile network needs many, and a few tiles of each are enough."""
    side, stretch = (
        chance.scale(*chance.pick([(36, 160), (130, 300), (200, 380)])),
        chance.scale(0.85, 1.18),
    )
    shape = max(round(side / stretch), MIN_SIDE), max(round(side * stretch), MIN_SIDE)
    return _of_tiles(*_draw(sources, area_weights, snapshots, chance, shape))


def draw_overview(
    sources: Sources, area_weights: bytes, snapshots: bool, chance: Chance
) -> OverviewExample:
    return _of_overview(*_draw(sources, area_weights, snapshots, chance, None))


def draw_graded(sources: Sources, area_weights: bytes, chance: Chance) -> OverviewExample:
    """A real frame whose σ stands for its whole grade, also where something else spoiled it."""
    shot = draw_frame(sources, chance)
    shot = replace(shot, sigma=shot.sigma * (FAULT_RATIO if shot.fault else 1))
    return _of_overview(shot, find_area(Frame(shot.screen.luma), _opened(area_weights)))


def _of_overview(shot: Shot, area: Area) -> OverviewExample:
    of_tiles, overview = _of_tiles(shot, area), overview_of(area)
    faults = np.zeros(1 + len(FAULTS), np.float32)
    if shot.fault:
        faults[1 + FAULTS.index(shot.fault)] = shot.fault_share
    faults[0] = 1 - faults.sum()
    rows, columns = (
        np.linspace(span.start, span.stop, 2 * MAP_CELLS + 1)[1::2] for span in area.window
    )
    departures = _log(_sample(shot.sigmas, shot, rows[:, None], columns)) - of_tiles.log_sigma
    evidence = resize(overview.detail[-1], (MAP_CELLS, MAP_CELLS)) / 255
    if not shot.scope:
        evidence = evidence * _sample(_has_relief(shot.scene), shot, rows[:, None], columns)
    kinds = np.array([shot.scope, shot.moved, math.isnan(shot.sigma)], np.float32)
    maps = np.array([departures, evidence], np.float32)
    return OverviewExample(of_tiles, overview, field_scale(area), kinds, faults, maps)


def _draw(
    sources: Sources, area_weights: bytes, snapshots: bool, chance: Chance, shape: Shape | None
) -> tuple[Shot, Area]:
    if snapshots:
        shot = draw_snapshot(sources, chance, shape)
        return shot, full_area(Frame(shot.screen.luma))
    while True:
        real = shape is None and sources.frames and chance.happens(REAL_SHARE)
        shot = (
            draw_frame(sources, chance)
            if real
            else draw_shot(sources, chance, shape, TILE_SCENES if shape else SCENES)
        )
        frame = Frame(shot.screen.luma)
        area = full_area(frame) if chance.happens(0.05) else find_area(frame, _opened(area_weights))
        if min(area.luma[area.window].shape) >= MIN_SIDE:
            return shot, area


@cache
def _opened(weights: bytes) -> OnnxModel:
    return OnnxModel(weights)


def _of_tiles(shot: Shot, area: Area) -> TileExample:
    tiles = describe(View.of(area))
    # A tile is as sharp as the sharpest of five points in it.
    offsets = TILE * np.array([(0.5, 0.5), (0.2, 0.2), (0.2, 0.8), (0.8, 0.2), (0.8, 0.8)])
    rows, columns = (tiles.corners[:, None] + offsets).transpose(2, 0, 1)
    sigmas = _sample(shot.sigmas, shot, rows, columns).min(axis=1)
    return TileExample(tiles, float(_log(shot.sigma)), shot.doubt, _log(sigmas))


def _sample(plane: Array, shot: Shot, rows: Array, columns: Array) -> Array:
    """A plane that fills the field's window, at places on the screen."""
    places = (
        ((along - span.start) * side / (span.stop - span.start)).astype(int).clip(0, side - 1)
        for along, span, side in zip((rows, columns), shot.field.window, plane.shape, strict=True)
    )
    return plane[tuple(places)]


def _has_relief(scene: Floats) -> Array:
    small = resize(scene, (RELIEF_SIDE, RELIEF_SIDE))
    relief = abs(small - cv2.blur(small, (7, 7), borderType=cv2.BORDER_REPLICATE))
    return resize(relief, (MAP_CELLS, MAP_CELLS)) > MIN_RELIEF


def _log(sigma: Array | float) -> Floats:
    return np.log(np.asarray(sigma) ** 4 + LEAST_SIGMA**4, dtype=np.float32) / 4
