"""Finding the blurry regions of a picture."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from evenblur import defaults
from evenblur.arrays import Array, Bytes
from evenblur.blur.area import Area
from evenblur.defaults import MaskOutput
from evenblur.media.frame import Frame
from evenblur.operations.options import AreaOptions, ModelOptions
from evenblur.regions.outlines import trace
from evenblur.regions.painting import paint
from evenblur.store.library import Library
from evenblur.store.mask import Judgement

TINT = (0, 110, 255)  # blue, which tissue seldom is
TINT_STRENGTH = 0.45


class MaskOptions(ModelOptions, AreaOptions):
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
        description="A region is marked only where its probability of blur is at least this.",
    )


class Region(BaseModel):
    model_config = ConfigDict(frozen=True)

    box: tuple[int, int, int, int] = Field(description="Left, top, width and height, in pixels.")
    outline: list[tuple[int, int]] = Field(description="The outer polygon, as (x, y) corners.")
    area: int = Field(description="Pixels in the field of view.")
    probability: float = Field(description="The probability that the region is blurry.")
    blurry: bool = Field(description="Whether `probability` reaches `min_confidence`.")
    blur: float | None = Field(
        description="The degree of blur: σ in pixels, as the picture is viewed. Null for a model "
        "without the network."
    )


_EXAMPLE: dict[str, Any] = {
    "width": 720,
    "height": 576,
    "blurry_fraction": 0.38,
    "model": "default/1",
    "regions": [
        {
            "box": [0, 0, 18, 16],
            "outline": [[1, 1], [1, 15], [17, 13], [15, 1]],
            "area": 262,
            "probability": 0.98,
            "blurry": True,
            "blur": 3.4,
        }
    ],
}


class Regions(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_extra={"examples": [_EXAMPLE]})

    width: int = Field(description="Of the upright picture, in pixels.")
    height: int = Field(description="Of the upright picture, in pixels.")
    blurry_fraction: float = Field(description="The marked share of the field of view.")
    model: str = Field(description="The mask model and its version.")
    regions: list[Region] = Field(description="They cover the field of view without overlap.")


def mask(frame: Frame, library: Library, options: MaskOptions) -> Frame | Regions:
    model = library.mask(options.model, options.version)
    area = library.area_finder(options.area)(frame)
    if options.output == "valid":
        return Frame((area.field & 128) | area.valid)
    judgement = model.judge(frame, area)
    if options.output == "probability":
        return Frame(_plane(frame, area, judgement, judgement.probability))
    blurry = judgement.probability >= options.min_confidence
    marked = _plane(frame, area, judgement, blurry)
    if options.output != "regions":
        return _PICTURES[options.output](frame, marked)
    return Regions(
        width=frame.width,
        height=frame.height,
        blurry_fraction=round(cv2.countNonZero(marked) / max(cv2.countNonZero(area.field), 1), 4),
        model=model.label,
        regions=_list_regions(frame, area, judgement, blurry),
    )


def sharp_pixels(frame: Frame, area: Area, library: Library) -> Bytes:
    """255 in the regions of the field of view that the default model finds sharp."""
    judgement = library.mask(defaults.MASK_MODEL).judge(frame, area)
    return _plane(frame, area, judgement, judgement.probability < defaults.MIN_CONFIDENCE)


def _plane(frame: Frame, area: Area, judgement: Judgement, shares: Array) -> Bytes:
    """Each region's share, from 0 to 1, as a grey level; 0 outside the field of view."""
    plane = paint(judgement.regions, np.rint(shares * 255.0).astype(np.uint8), frame.rgb)
    return plane if area.whole else np.bitwise_and(plane, area.field, out=plane)


def _list_regions(frame: Frame, area: Area, judgement: Judgement, blurry: Array) -> list[Region]:
    return [
        Region(
            box=box,
            outline=outline,
            area=pixels,
            probability=round(judgement.probability[region], 4),
            blurry=bool(blurry[region]),
            blur=None if judgement.blur is None else round(judgement.blur[region], 2),
        )
        for region, box, outline, pixels in trace(
            judgement.regions.within(area.field), (frame.width, frame.height)
        )
    ]


def _overlay(frame: Frame, marked: Bytes) -> Frame:
    mix = np.column_stack([(1 - TINT_STRENGTH) * np.eye(3), TINT_STRENGTH * np.array(TINT)])
    tinted = cv2.copyTo(frame.rgb, ~marked, cv2.transform(frame.rgb, mix))
    return Frame(tinted, alpha=frame.opacity)


def _blackout(frame: Frame, marked: Bytes) -> Frame:
    return Frame(cv2.copyTo(frame.pixels, ~marked), alpha=frame.alpha, depth=frame.depth)


_PICTURES: dict[str, Callable[[Frame, Bytes], Frame]] = {
    "mask": lambda frame, marked: Frame(marked),
    "overlay": _overlay,
    "blackout": _blackout,
}
