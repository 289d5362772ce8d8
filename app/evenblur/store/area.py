"""A stored area model: the network that finds a screen's layout."""

from collections.abc import Mapping

from pydantic import BaseModel, Field

from evenblur.blur.area import Area, find_area
from evenblur.media.frame import Frame
from evenblur.store.manifest import Manifest, Model
from evenblur.store.onnx_model import OnnxModel

WEIGHTS = "model.onnx"


class AreaRecipe(BaseModel):
    scenes: int = Field(description="How many simulated pictures it was trained on.")
    epochs: int


class AreaModel(Model):
    def __init__(self, manifest: Manifest, weights: Mapping[str, bytes]) -> None:
        super().__init__(manifest, weights)
        self._network = OnnxModel(weights[WEIGHTS])

    def find(self, frame: Frame) -> Area:
        return find_area(frame, self._network)
