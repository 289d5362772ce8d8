"""Finding the blurry regions of a picture."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from evenblur.arrays import Bytes
from evenblur.blur.area import Area
from evenblur.blur.sigma.assessment import Assessment, is_too_small
from evenblur.lazy import lazy
from evenblur.media.frame import Frame
from evenblur.operations.options import MaskOptions
from evenblur.regions.agreement import agree, local_blurs
from evenblur.regions.outlines import trace
from evenblur.regions.painting import paint
from evenblur.store.library import Library
from evenblur.store.mask import Judgement

TINT = (0, 110, 255)  # blue, which tissue seldom is
TINT_STRENGTH = 0.45
BLANK_PROBABILITY = 0.25  # the most for a picture that holds no evidence anywhere
LEAST_PROBABILITY = 0.001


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
    "model": "default/2",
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


@dataclass(frozen=True, eq=False)
class Mask:
    """Where a frame is blurry, in each form that is asked for."""

    area: Area
    judgement: Judgement
    min_confidence: float
    model: str

    @lazy
    def probability(self) -> Bytes:
        """Of blur, from 0 to 255; 0 outside the field of view."""
        size = self.area.luma.shape[::-1]
        return self._within_field(paint(self.judgement.regions, self.judgement.probability, size))

    @lazy
    def marked(self) -> Bytes:
        """255 where it is blurry, else 0."""
        least = math.ceil(255 * self.min_confidence)
        return self._within_field(cv2.inRange(self.probability, least, 255))

    @lazy
    def regions(self) -> Regions:
        (height, width), found = self.area.luma.shape, self.judgement
        shapes = trace(found.regions.within(self.area.field), (width, height))
        share = cv2.countNonZero(self.marked) / max(cv2.countNonZero(self.area.field), 1)
        return Regions(
            width=width,
            height=height,
            blurry_fraction=round(share, 4),
            model=self.model,
            regions=[
                Region(
                    box=box,
                    outline=outline,
                    area=pixels,
                    probability=(probability := round(found.probability[region], 4)),
                    blurry=bool(probability >= self.min_confidence),
                    blur=None if found.blur is None else round(found.blur[region], 2),
                )
                for region, box, outline, pixels in shapes
            ],
        )

    def _within_field(self, plane: Bytes) -> Bytes:
        return plane if self.area.whole else np.bitwise_and(plane, self.area.field, out=plane)


def mask(frame: Frame, library: Library, options: MaskOptions) -> Frame | Regions:
    if options.output == "valid":
        library.mask(options.model, options.version)
        area = library.area_finder(options.area)(frame)
        return _valid(area)
    found = find_mask(frame, library, options)
    return found.regions if options.output == "regions" else draw(frame, found, options.output)


def draw(frame: Frame, found: Mask, output: str) -> Frame:
    """One of the outputs that are pictures."""
    return _PICTURES[output](frame, found)


def find_mask(
    frame: Frame, library: Library, options: MaskOptions, area: Area | None = None
) -> Mask:
    model = library.mask(options.model, options.version)
    area = area or library.area_finder(options.area)(frame)
    judgement = model.judge(frame, area)
    if model.recipe.follows_score:
        found = library.sigma(options.score_model).assess(area)
        judgement = _following(judgement, area, found, options.max_blur)
    return Mask(area, judgement, options.min_confidence, model.label)


def sharp_pixels(frame: Frame, area: Area, library: Library) -> Bytes:
    """255 in the parts of the field of view that the default model finds sharp."""
    return area.field & ~find_mask(frame, library, MaskOptions(), area).marked


def _following(own: Judgement, area: Area, found: Assessment, max_blur: float) -> Judgement:
    if found.blur is None and not is_too_small(area):
        return replace(own, probability=np.minimum(own.probability, BLANK_PROBABILITY))
    if found.part_blurs.ndim < 2:  # The picture is too small to score, or the model has no map.
        return own
    probability = own.probability.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    odds = agree(np.log(probability / (1 - probability)), own.regions, area, found, max_blur)
    blur = local_blurs(own.regions, area, found) if found.scope > 0.5 else own.blur
    return Judgement(own.regions, 1 / (1 + np.exp(-odds)), blur)


def _overlay(frame: Frame, marked: Bytes) -> Frame:
    mix = np.column_stack([(1 - TINT_STRENGTH) * np.eye(3), TINT_STRENGTH * np.array(TINT)])
    tinted = cv2.copyTo(frame.rgb, ~marked, cv2.transform(frame.rgb, mix))
    return Frame(tinted, alpha=frame.opacity)


def _blackout(frame: Frame, marked: Bytes) -> Frame:
    return Frame(cv2.copyTo(frame.pixels, ~marked), alpha=frame.alpha, depth=frame.depth)


def _valid(area: Area) -> Frame:
    return Frame((area.field & 128) | area.valid)


_PICTURES: dict[str, Callable[[Frame, Mask], Frame]] = {
    "mask": lambda frame, found: Frame(found.marked),
    "probability": lambda frame, found: Frame(found.probability),
    "overlay": lambda frame, found: _overlay(frame, found.marked),
    "blackout": lambda frame, found: _blackout(frame, found.marked),
    "valid": lambda frame, found: _valid(found.area),
}
