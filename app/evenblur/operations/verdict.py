"""Judging what was observed. This needs no pixels, so stored scans can be judged again."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from evenblur.defaults import Fault, MeasureName

Verdict = Literal["sharp", "blurry", "undetermined"]
Reason = Literal["defocus", "motion", "partly-blurry", Fault, "flat", "too-small"]

MIN_VALID_FRACTION = 0.5
DECIMALS = 3


@dataclass(frozen=True, kw_only=True)
class Observation:
    """All that a score holds before any threshold is applied."""

    width: int
    height: int
    frames: int
    blur: float | None
    fault: Reason | None  # what makes it unusable at any threshold
    moved: bool
    valid_fraction: float
    part_blurs: tuple[float, ...]
    part_weights: tuple[float, ...]  # each part's share of the evidence
    measures: dict[MeasureName, float | None]
    model: str
    area_model: str | None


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
                    "reason": "defocus",
                    "blur": 2.41,
                    "max_blur": 1.7,
                    "sharp_fraction": 0.04,
                    "valid_fraction": 0.93,
                    "measures": {"sigma": 3.12, "crete": 0.83, "laplacian": 5.2},
                    "model": "default/2",
                    "area_model": "default/1",
                }
            ]
        },
    )

    width: int = Field(description="Of the upright picture, in pixels.")
    height: int = Field(description="Of the upright picture, in pixels.")
    frames: int = Field(description="How many frames the file holds.")
    usable: bool = Field(
        description="The field for a gate to test: the verdict is `sharp`, `sharp_fraction` "
        "reaches `min_sharp_fraction`, and nothing else spoils the picture."
    )
    verdict: Verdict = Field(description="`blurry` where `blur` exceeds `max_blur`.")
    reason: Reason | None = Field(description="Why it is not usable; null if it is.")
    blur: float | None = Field(
        description="σ in pixels as it is viewed: a scope's field at a diagonal of 640 pixels, "
        "and a photo at one of at most 1500."
    )
    max_blur: float = Field(description="The threshold that was applied.")
    sharp_fraction: float | None = Field(
        description="The share that passes `max_blur`, of the valid area that holds any evidence."
    )
    valid_fraction: float = Field(description="The valid area's share of the field of view.")
    measures: dict[MeasureName, float | None] = Field(
        description="Those asked for; null where a value doesn't exist."
    )
    model: str = Field(description="The σ model's name and version.")
    area_model: str | None = Field(description="Likewise the area model's; null with `area=full`.")


def verdict_of(blur: float | None, max_blur: float) -> Verdict:
    if blur is None:
        return "undetermined"
    return "blurry" if blur > max_blur else "sharp"


def judge(seen: Observation, max_blur: float, min_sharp_fraction: float) -> Score:
    verdict = verdict_of(seen.blur, max_blur)
    sharp_fraction, reason = None, seen.fault
    if seen.blur is not None:
        parts = zip(seen.part_blurs, seen.part_weights, strict=True)
        passing = sum(weight for blur, weight in parts if blur <= max_blur)
        sharp_fraction = min(round(passing, DECIMALS), 1.0)
        if seen.valid_fraction < MIN_VALID_FRACTION:
            reason = reason or "dark"
        if verdict == "blurry":
            reason = reason or ("motion" if seen.moved else "defocus")
        elif sharp_fraction < min_sharp_fraction:
            reason = reason or "partly-blurry"
    return Score(
        width=seen.width,
        height=seen.height,
        frames=seen.frames,
        usable=reason is None,
        verdict=verdict,
        reason=reason,
        blur=seen.blur,
        max_blur=max_blur,
        sharp_fraction=sharp_fraction,
        valid_fraction=seen.valid_fraction,
        measures=seen.measures,
        model=seen.model,
        area_model=seen.area_model,
    )
