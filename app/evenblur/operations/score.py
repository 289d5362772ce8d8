"""How blurry a frame is, and whether it is usable."""

from typing import get_args

import cv2
from pydantic import Field, PositiveFloat, field_validator

from evenblur import defaults
from evenblur.blur.area import Area, find_area
from evenblur.blur.measures import measure
from evenblur.blur.sigma.tiles import MIN_SIDE
from evenblur.defaults import MeasureName
from evenblur.media.frame import Frame
from evenblur.operations.options import AreaOptions, ModelOptions
from evenblur.operations.verdict import DECIMALS, Observation, Reason, Score, judge, viewing_scale
from evenblur.settings import settings
from evenblur.store.library import Library

DARK_LEVEL, BRIGHT_LEVEL = 32, 235  # mean grey levels that explain a lack of evidence


class ScoreOptions(AreaOptions, ModelOptions):
    max_blur: PositiveFloat = Field(
        default_factory=lambda: settings().max_blur,
        description=f"The most `blur` that is sharp, in pixels; {defaults.MAX_BLUR} unless set.",
    )
    min_sharp_fraction: float = Field(
        default_factory=lambda: settings().min_sharp_fraction,
        ge=0,
        le=1,
        description="The least `sharp_fraction` that is usable; "
        f"{defaults.MIN_SHARP_FRACTION} unless set.",
    )
    measures: tuple[MeasureName, ...] = Field(
        get_args(MeasureName), min_length=1, description="Which to report, separated by commas."
    )
    model: str = Field(defaults.SIGMA_MODEL, description="The σ model.")

    @field_validator("measures", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        parts = value if isinstance(value, list | tuple) else [value]
        return [name.strip() for part in parts for name in str(part).split(",")]


def score(frame: Frame, library: Library, options: ScoreOptions, *, frames: int = 1) -> Score:
    seen = observe(frame, library, options, frames=frames)
    return judge(seen, options.max_blur, options.min_sharp_fraction)


def observe(
    frame: Frame, library: Library, options: ScoreOptions, *, frames: int = 1
) -> Observation:
    model = library.sigma(options.model, options.version)
    area = find_area(frame, options.area)
    estimate = model.estimate(area)
    scale = viewing_scale(frame.width, frame.height)
    sigma = estimate.sigma
    values = measure(area, options.measures)
    values["sigma"] = None if sigma is None else round(sigma, DECIMALS)
    return Observation(
        width=frame.width,
        height=frame.height,
        frames=frames,
        blur=None if sigma is None else round(sigma * scale, DECIMALS),
        reason=_reason(area) if sigma is None else None,
        valid_fraction=round(area.valid_fraction, DECIMALS),
        tile_blurs=tuple((estimate.tile_sigmas * scale).tolist()),
        tile_weights=tuple(estimate.tile_weights.tolist()),
        measures={name: values[name] for name in options.measures},
        model=model.label,
    )


def _reason(area: Area) -> Reason:
    """Why an area holds no evidence."""
    if min(area.luma.shape) < MIN_SIDE or cv2.countNonZero(area.field) < MIN_SIDE**2:
        return "too-small"
    level = cv2.mean(area.luma, area.field)[0]
    return "dark" if level < DARK_LEVEL else "overexposed" if level > BRIGHT_LEVEL else "flat"
