"""A stored σ model."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from pydantic import BaseModel, Field

from evenblur.arrays import Array
from evenblur.blur.area import Area
from evenblur.blur.sigma.assessment import Assessment, assess, assess_tiles, is_too_small
from evenblur.blur.sigma.estimate import estimate_sigma
from evenblur.store.manifest import Manifest, Model
from evenblur.store.onnx_model import OnnxModel

TILES, OVERVIEW = "model.onnx", "overview.onnx"
LARGE = 3_000_000  # pixels; in a smaller picture, the overview shows what is too wide for a tile


class Taste(BaseModel):
    """What a user's labels add to the logarithm of `blur`."""

    offset: float
    weights: tuple[float, ...] = Field(description="One for each value of the network's summary.")
    least: float = Field(
        description="What it added to its own pictures, which bounds it elsewhere."
    )
    most: float
    scopes_only: bool = Field(description="Whether its pictures were scopes' frames.")

    def shift(self, summaries: Array) -> Array:
        return np.clip(self.offset + summaries @ self.weights, self.least, self.most)

    def applied_to(self, found: Assessment) -> Assessment:
        if found.blur is None or found.summary is None:
            return found
        factor = math.exp(self.shift(found.summary) * (found.scope if self.scopes_only else 1))
        return replace(found, blur=found.blur * factor, part_blurs=found.part_blurs * factor)


class SigmaRecipe(BaseModel):
    scenes: int = Field(description="How many simulated pictures it was trained on.")
    epochs: int
    taste: Taste | None = None


class SigmaModel(Model):
    FEATURE_VERSION = 3
    OLDER_FEATURE_VERSIONS = (2,)  # tiles alone

    def __init__(self, manifest: Manifest, weights: Mapping[str, bytes]) -> None:
        super().__init__(manifest, weights)
        self.recipe = SigmaRecipe(**manifest.recipe)
        self._tiles = OnnxModel(weights[TILES])
        self._overview = OnnxModel(weights[OVERVIEW]) if manifest.feature_version > 2 else None

    def assess(self, area: Area) -> Assessment:
        found = self._assess(area)
        if (
            found.blur is None
            and area.opacity is None
            and area.layout
            and not area.layout.is_framed
        ):
            # With nothing else to see, what was taken for a panel or a border is the subject.
            return self._assess(Area(area.luma, combed=area.combed))
        return found

    def _assess(self, area: Area) -> Assessment:
        if is_too_small(area):
            return Assessment()
        if self._overview is None:
            return assess_tiles(area, estimate_sigma(area, self._tiles.run))
        found = assess(area, estimate_sigma(area, self._tiles.run, LARGE), self._overview.run)
        return self.recipe.taste.applied_to(found) if self.recipe.taste else found
