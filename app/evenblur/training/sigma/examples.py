"""From scenes to what the network learns from: the very features that serving computes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from evenblur.arrays import Array, Floats
from evenblur.blur.area import find_area
from evenblur.blur.sigma.features import Tiles, describe
from evenblur.blur.sigma.tiles import TILE, View
from evenblur.defaults import AreaMode
from evenblur.media.frame import Frame
from evenblur.training.sigma.scenes import Scene, draw_scene
from evenblur.training.sigma.sources import Source
from evenblur.training.simulation.chance import Chance

LEAST_SIGMA = 0.25  # pixels; less blur leaves no trace, and a logarithm needs a floor
MIN_CRISP_SHARE = 0.15  # of a scene's tiles, or its source was not sharp there
MIN_SUBJECT_SHARE = 0.25  # of a tile, for the subject's σ to be the tile's
RELIEF_SPAN = 31  # pixels
MIN_RELIEF = 0.45  # grey levels of noiseless structure that count as evidence, plus
RELIEF_PER_NOISE = 0.08  # this many for each grey level of noise


@dataclass(frozen=True)
class Example:
    """One picture. A target that is not known is NaN."""

    features: Floats
    log_sigma: float
    tile_log_sigmas: Floats
    tile_evidence: Floats


def draw_example(sources: Sequence[Source], chance: Chance) -> Example:
    while True:
        scene = draw_scene(sources, chance)
        mode: AreaMode = "full" if not scene.overlaid and chance.happens(0.15) else "auto"
        area = find_area(Frame(scene.luma), mode)
        # Text on a plain ground with no border can't be told from a page.
        if scene.overlaid and not scene.focus.any() and not (area.layout and area.layout.border):
            continue
        # Serving reduces a picture that is very blurry, or that seems to hold nothing.
        view, scale = View.of(area), 1
        while (scene.sigma > 4 * scale or not scene.focus.any()) and chance.happens(0.4):
            if halved := view.halved():
                view, scale = halved, 2 * scale
            else:
                break
        if example := _label(scene, describe(view), scale):
            return example


def _label(scene: Scene, tiles: Tiles, scale: int) -> Example | None:
    if not len(tiles.corners):
        return None

    def means(values: Array) -> Array:
        side = scale * TILE
        boxes = (
            values[top : top + side, left : left + side] for top, left in scale * tiles.corners
        )
        return np.array([cv2.mean(box)[0] for box in boxes])

    span = scale * RELIEF_SPAN | 1
    relief = cv2.blur(scene.noiseless, (3, 3)) - cv2.blur(scene.noiseless, (span, span))
    evidence = means(relief**2) > (MIN_RELIEF + RELIEF_PER_NOISE * scene.noise / scale) ** 2
    evidence &= scene.focus.any()
    subject = np.ones(len(evidence)) if scene.subject is None else means(scene.subject) / 255
    on_subject = evidence & (subject >= MIN_SUBJECT_SHARE)
    telling = on_subject & (means(cv2.resize(scene.focus, scene.luma.shape[::-1])) > 127)
    if evidence.any() and telling.sum() < max(MIN_CRISP_SHARE * on_subject.sum(), 1):
        return None
    target = _log(scene.sigma / scale)
    targets = np.where(telling, target, np.nan).astype(np.float32)
    targets[evidence & (subject == 0)] = _log(scene.ground_sigma / scale)
    return Example(
        tiles.features, target if evidence.any() else math.nan, targets, evidence.astype(np.float32)
    )


def _log(sigma: float) -> float:
    return math.log(sigma**4 + LEAST_SIGMA**4) / 4
