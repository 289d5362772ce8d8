"""All that is found of a picture's blur: the tiles' σ, put in context by the overview network."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import get_args

import cv2
import numpy as np

from evenblur.arrays import Array, Floats
from evenblur.blur.area import Area
from evenblur.blur.scaling import viewing_scale
from evenblur.blur.sigma.estimate import ONE_FIELD_SIGMA, SigmaEstimate
from evenblur.blur.sigma.overview import overview_of
from evenblur.blur.sigma.tiles import MIN_SIDE
from evenblur.defaults import FIELD_DIAGONAL, Fault

# From batches of an `Overview` and of `tile_facts` to five answers:
# - log σ and log `blur`, both against the field;
# - the probabilities of a scope, of motion and of a blank;
# - those of no fault, and of each of `FAULTS`;
# - maps of the departure from the picture's log `blur`, and of evidence;
# - the values in which the network sums up the picture.
OverviewNetwork = Callable[[Array, Array, Array, Array], Sequence[Array]]

FAULTS: tuple[Fault, ...] = get_args(Fault)
STEEPNESS = 6  # log-odds of a retake for each factor of e in `blur`
MAP_CELLS = 10  # along each side of the field's box
MIN_EVIDENCE = 0.02  # a cell with less is taken to have none
# The share of the evidence that is at least as sharp as the picture is said to be: a photo is as
# sharp as its subject, and a scope's frame as most of its tissue.
PHOTO_QUANTILE, SCOPE_QUANTILE = 0.05, 0.5


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """`sigma` and `blur` are None, with no parts, where nothing holds evidence."""

    sigma: float | None = None  # in the frame's pixels
    blur: float | None = None  # as it is viewed
    fault: Fault | None = None
    moved: bool = False  # whether such blur as there is comes from motion
    scope: float = 0  # the probability that this is a scope's frame
    # Each part's `blur`, and its share of the evidence. From an overview, the parts form a map.
    part_blurs: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    part_weights: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    summary: Array | None = None  # the overview network's description, to which a taste is fitted


def is_too_small(area: Area) -> bool:
    shown = 1 - cv2.mean(area.layout.hidden)[0] / 255 if area.layout else 1
    return min(area.luma[area.window].shape) < MIN_SIDE or shown * area.luma.size < MIN_SIDE**2


def field_scale(area: Area) -> float:
    """What turns σ into the `blur` of a scope's frame."""
    return FIELD_DIAGONAL / math.hypot(*area.luma[area.window].shape)


def tile_facts(tiles: SigmaEstimate, scale: float) -> Floats:
    """Whether the tiles hold evidence; their log σ against the field, and in pixels; its error."""
    if tiles.sigma is None:
        return np.zeros(4, np.float32)
    return np.log([math.e, tiles.sigma * scale, tiles.sigma, tiles.error], dtype=np.float32)


def assess_tiles(area: Area, tiles: SigmaEstimate) -> Assessment:
    """For a model without an overview network, which takes every picture for a photo."""
    if tiles.sigma is None:
        return Assessment()
    scale = viewing_scale(*area.luma.shape)
    return Assessment(
        sigma=tiles.sigma,
        blur=tiles.sigma * scale,
        part_blurs=tiles.tile_sigmas * scale,
        part_weights=tiles.tile_weights,
    )


def assess(area: Area, tiles: SigmaEstimate, network: OverviewNetwork) -> Assessment:
    scale = field_scale(area)
    luma, detail, facts = overview_of(area)
    answers = network(luma[None, None], detail[None], facts[None], tile_facts(tiles, scale)[None])
    (log_sigma, log_blur), (scope, moved, blank), faults, (departures, evidence), summary = (
        answer[0].astype(float) for answer in answers
    )
    fault = FAULTS[faults[1:].argmax()] if faults[0] < 0.5 else None
    if blank > 0.5:
        return Assessment(fault=fault, scope=scope)
    sigma = max(math.exp(log_sigma) / scale, ONE_FIELD_SIGMA * area.combed)
    as_photo = math.log(sigma * viewing_scale(*area.luma.shape))
    # Only a real doubt mixes the two ways to judge, so that no picture jumps between them.
    scope = min(max(1.25 * scope - 0.125, 0), 1)
    blur = math.exp(as_photo + scope * (log_blur - as_photo))
    weights = np.where(evidence >= min(MIN_EVIDENCE, evidence.max()), evidence + 1e-9, 0)
    level = PHOTO_QUANTILE + scope * (SCOPE_QUANTILE - PHOTO_QUANTILE)
    own = np.quantile(departures, level, weights=weights, method="inverted_cdf")
    return Assessment(
        sigma=sigma,
        blur=blur,
        fault=fault,
        moved=moved > 0.5,
        scope=scope,
        part_blurs=(blur * np.exp(departures - own)).astype(np.float32),
        part_weights=(weights / weights.sum()).astype(np.float32),
        summary=summary,
    )
