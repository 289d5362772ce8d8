"""From sharp pictures and graded frames to a σ model."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from evenblur import defaults
from evenblur.blur.sigma.assessment import assess
from evenblur.blur.sigma.estimate import estimate_sigma, estimate_tiles
from evenblur.media.frame import Frame
from evenblur.store import area
from evenblur.store.library import Library
from evenblur.store.manifest import Draft
from evenblur.store.onnx_model import OnnxModel
from evenblur.store.sigma import LARGE, OVERVIEW, TILES, SigmaModel, SigmaRecipe
from evenblur.training.network.simulate import simulate
from evenblur.training.sigma.examples import TileExample, draw_graded, draw_overview, draw_tiles
from evenblur.training.sigma.overview import train_overview
from evenblur.training.sigma.tiles import train_tiles
from evenblur.training.simulation.sources import ScopeFrame, Sources

HELD_OUT = 0.2
OVERVIEW_SHARE = 0.6  # of the scenes; its examples cost far more than tiles
OVERVIEW_EPOCH_SHARE = 0.4


def train_sigma(sources: Sources, library: Library, recipe: SigmaRecipe, seed: int) -> Draft:
    """Without graded frames only the tiles are learned, and the overview is the default model's."""
    learned, held_out = sources.split(HELD_OUT)
    screens = library.weights("area", defaults.AREA_MODEL)[area.WEIGHTS]
    graded = any(frame.grade for frame in learned.frames)
    count, overviews = recipe.scenes, round(OVERVIEW_SHARE * recipe.scenes) * graded
    tiles = simulate(partial(draw_tiles, learned, screens, False), count, seed, 0)
    whole = simulate(partial(draw_overview, learned, screens, False), overviews, seed, 1)
    tiles += simulate(partial(draw_tiles, learned, screens, True), count // 2, seed, 3)
    whole += simulate(partial(draw_overview, learned, screens, True), overviews // 10, seed, 4)
    weights = {TILES: train_tiles(tiles + [each.of_tiles for each in whole], recipe.epochs, seed)}
    if graded:
        epochs = math.ceil(OVERVIEW_EPOCH_SHARE * recipe.epochs)
        real = simulate(partial(draw_graded, learned, screens), overviews // 12, seed, 5)
        weights[OVERVIEW] = train_overview(whole, real, weights[TILES], epochs, seed)
    else:
        weights[OVERVIEW] = library.weights("sigma", defaults.SIGMA_MODEL)[OVERVIEW]
    validation = simulate(
        partial(draw_tiles, held_out, screens, False), max(recipe.scenes // 50, 100), seed, 2
    )
    figures = _validate_tiles(OnnxModel(weights[TILES]), validation)
    figures |= _validate_verdicts(weights, library, held_out.frames)
    return Draft(
        recipe=recipe,
        feature_version=SigmaModel.FEATURE_VERSION,
        images=len(sources.photos) + len(sources.frames),
        weights=weights,
        evaluation={name: round(float(value), 3) for name, value in figures.items()},
    )


def _validate_tiles(network: OnnxModel, examples: Sequence[TileExample]) -> dict[str, float]:
    """On scenes from the held-out pictures, with every simulated defect."""
    found = np.array([estimate_tiles(each.tiles, network.run).sigma for each in examples], float)
    true = np.exp([each.log_sigma for each in examples])
    return {
        "median_error": np.nanmedian(abs(found - true)),
        "median_relative_error": np.nanmedian(abs(found / true - 1)),
    }


def _validate_verdicts(
    weights: dict[str, bytes], library: Library, frames: Sequence[ScopeFrame]
) -> dict[str, float]:
    """On the real frames of the held-out groups."""
    tiles, overview = OnnxModel(weights[TILES]), OnnxModel(weights[OVERVIEW])

    def is_kept(frame: ScopeFrame) -> bool:
        seen = library.area().find(Frame(frame.luma))
        found = assess(seen, estimate_sigma(seen, tiles.run, LARGE), overview.run)
        return found.blur is not None and found.blur <= defaults.MAX_BLUR and not found.fault

    keeps = [is_kept(frame) for frame in frames if frame.grade and frame.grade <= 2]
    retakes = [not is_kept(frame) for frame in frames if frame.grade and frame.grade >= 3]
    rates = {"good_frames_kept": keeps, "bad_frames_refused": retakes}
    return {name: float(np.mean(right)) for name, right in rates.items() if right}
