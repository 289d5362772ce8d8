"""Every operation's options, for the HTTP query, the command line and the Python API alike.

`--help` reads these models, so this module imports no pixel library.
"""

from collections.abc import Callable
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, field_validator

from evenblur import defaults
from evenblur.defaults import (
    AreaMode,
    DescriptorName,
    ImageFormat,
    MaskOutput,
    MeasureName,
    RegionChoice,
)

MAX_BEST = 1000


def _setting(name: str) -> Callable[[], Any]:
    """A default that an `EVENBLUR_*` variable can change."""

    def read() -> Any:
        from evenblur.settings import settings

        return getattr(settings(), name)

    return read


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ModelOptions(Options):
    version: PositiveInt | None = Field(
        None, description="A version of the model or profile; by default the active one."
    )


class AreaOptions(Options):
    area: AreaMode = Field(
        defaults.AREA,
        description="`auto` leaves out borders, text, glints and dark parts; `full` uses every "
        "pixel as it is.",
    )


class BlurLimit(Options):
    max_blur: PositiveFloat = Field(
        default_factory=_setting("max_blur"),
        description=f"The most `blur` that is sharp, in pixels; {defaults.MAX_BLUR} unless set.",
    )


class ScoreOptions(BlurLimit, AreaOptions, ModelOptions):
    min_sharp_fraction: float = Field(
        default_factory=_setting("min_sharp_fraction"),
        ge=0,
        le=1,
        description="The least `sharp_fraction` that is usable; "
        f"{defaults.MIN_SHARP_FRACTION} unless set.",
    )
    measures: tuple[MeasureName, ...] = Field(
        get_args(MeasureName),
        min_length=1,
        description="Which measures to report, such as `sigma,crete`; by default all.",
    )
    model: str = Field(
        default_factory=_setting("score_model"),
        description="The σ model; `default`, unless a setting names another.",
    )

    @field_validator("measures", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        parts = value if isinstance(value, list | tuple) else [value]
        return [name.strip() for part in parts for name in str(part).split(",")]


class FramesOptions(ScoreOptions):
    every: PositiveInt = Field(1, description="Score one frame in this many, from the first.")
    best: int = Field(
        defaults.BEST_FRAMES,
        ge=0,
        le=MAX_BEST,
        description="How many of the sharpest distinct views the summary lists.",
    )
    min_gap: float = Field(
        defaults.MIN_GAP, ge=0, description="The least time between two of those, in seconds."
    )


class EqualizeOptions(ModelOptions):
    profile: str = Field(
        defaults.PROFILE,
        description="The level of blur to reach; `/v1/profiles` and `evenblur models` list them.",
    )
    format: ImageFormat = Field(
        defaults.FORMAT, description="`png` and `tiff` keep every pixel, alpha and the bit depth."
    )


class TextureOptions(ModelOptions, AreaOptions):
    region: RegionChoice = Field(
        defaults.REGION, description="`sharp` uses only the regions that the mask finds sharp."
    )


class ClassifyOptions(TextureOptions):
    model: str = Field(
        default_factory=_setting("texture_model"),
        description="The texture model; by default `materials`, unless a setting names another.",
    )


class FeatureOptions(TextureOptions):
    descriptor: DescriptorName = Field(defaults.DESCRIPTOR, description="The descriptor.")
    profile: str | None = Field(None, description="Equalize to this profile first.")


class MaskOptions(BlurLimit, ModelOptions, AreaOptions):
    model: str = Field(defaults.MASK_MODEL, description="The mask model.")
    output: MaskOutput = Field(
        "mask",
        description="`mask`: 255 blurry, else 0. `probability`: of blur, as 0–255. `overlay`, "
        "`blackout`: the picture with its blurry regions tinted, or black. `valid`: 255 valid "
        "area, 128 the rest of the field of view. `regions`: JSON.",
    )
    min_confidence: float = Field(
        defaults.MIN_CONFIDENCE,
        ge=0,
        le=1,
        description="A pixel is marked only where its probability of blur is at least this.",
    )
    score_model: str = Field(
        default_factory=_setting("score_model"),
        description="The σ model with whose score the mask agrees.",
    )
