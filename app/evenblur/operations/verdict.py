"""Judging what was observed. This needs no pixels, so stored scans can be judged again."""

import math
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from evenblur.defaults import VIEWING_DIAGONAL, MeasureName

Verdict = Literal["sharp", "blurry", "undetermined"]
Reason = Literal["flat", "dark", "overexposed", "too-small"]

MIN_VALID_FRACTION = 0.5
DECIMALS = 3


def viewing_scale(width: int, height: int) -> float:
    """What turns σ into `blur`: a large picture is judged at the size at which it is viewed."""
    return min(1.0, VIEWING_DIAGONAL / math.hypot(width, height))


@dataclass(frozen=True, kw_only=True)
class Observation:
    """All that a score holds before any threshold is applied."""

    width: int
    height: int
    frames: int
    blur: float | None
    reason: Reason | None
    valid_fraction: float
    tile_blurs: tuple[float, ...]
    tile_weights: tuple[float, ...]  # each tile's share of the evidence
    measures: dict[MeasureName, float | None]
    model: str


class Score(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        json_schema_extra={
            "examples": [
                {
                    "width": 720,
                    "height": 576,
                    "frames": 1,
                    "usable": False,
                    "verdict": "blurry",
                    "reason": None,
                    "blur": 2.41,
                    "max_blur": 1.7,
                    "sharp_fraction": 0.04,
                    "valid_fraction": 0.93,
                    "measures": {"sigma": 2.41, "crete": 0.83, "laplacian": 5.2},
                    "model": "default/1",
                }
            ]
        },
    )

    width: int = Field(description="Of the upright picture, in pixels.")
    height: int = Field(description="Of the upright picture, in pixels.")
    frames: int = Field(description="How many frames the file holds.")
    usable: bool = Field(
        description="The field for a gate to test: the verdict is `sharp`, `sharp_fraction` "
        "reaches `min_sharp_fraction`, and at least half the field of view is valid."
    )
    verdict: Verdict = Field(description="`blurry` where `blur` exceeds `max_blur`.")
    reason: Reason | None = Field(description="Why the verdict is `undetermined`.")
    blur: float | None = Field(description="σ in pixels, at a diagonal of at most 1500 pixels.")
    max_blur: float = Field(description="The threshold that was applied.")
    sharp_fraction: float | None = Field(
        description="The share that passes `max_blur`, of the valid area that holds any evidence."
    )
    valid_fraction: float = Field(description="The valid area's share of the field of view.")
    measures: dict[MeasureName, float | None] = Field(
        description="Those asked for; null where a value doesn't exist."
    )
    model: str = Field(description="The σ model's name and version.")


def judge(seen: Observation, max_blur: float, min_sharp_fraction: float) -> Score:
    verdict: Verdict = "undetermined"
    sharp_fraction, usable = None, False
    if seen.blur is not None:
        verdict = "blurry" if seen.blur > max_blur else "sharp"
        tiles = zip(seen.tile_blurs, seen.tile_weights, strict=True)
        passing = sum(weight for blur, weight in tiles if blur <= max_blur)
        sharp_fraction = min(round(passing, DECIMALS), 1.0)
        usable = (
            verdict == "sharp"
            and sharp_fraction >= min_sharp_fraction
            and seen.valid_fraction >= MIN_VALID_FRACTION
        )
    return Score(
        width=seen.width,
        height=seen.height,
        frames=seen.frames,
        usable=usable,
        verdict=verdict,
        reason=seen.reason,
        blur=seen.blur,
        max_blur=max_blur,
        sharp_fraction=sharp_fraction,
        valid_fraction=seen.valid_fraction,
        measures=seen.measures,
        model=seen.model,
    )
