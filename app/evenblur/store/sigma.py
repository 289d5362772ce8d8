"""A stored σ model."""

from collections.abc import Mapping

from pydantic import BaseModel, Field

from evenblur.blur.area import Area
from evenblur.blur.sigma.estimate import SigmaEstimate, estimate_sigma
from evenblur.blur.sigma.features import FEATURE_VERSION
from evenblur.store.manifest import Manifest, Model
from evenblur.store.onnx_model import OnnxModel

WEIGHTS = "model.onnx"


class SigmaRecipe(BaseModel):
    scenes: int = Field(description="How many simulated pictures it was trained on.")
    epochs: int


class SigmaModel(Model):
    FEATURE_VERSION = FEATURE_VERSION

    def __init__(self, manifest: Manifest, weights: Mapping[str, bytes]) -> None:
        super().__init__(manifest, weights)
        self._network = OnnxModel(weights[WEIGHTS])

    def estimate(self, area: Area) -> SigmaEstimate:
        return estimate_sigma(area, self._network.run)
