"""Mask models: a segmenter, region descriptors and a classifier."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from evenblur.arrays import Array
from evenblur.blur.area import Area
from evenblur.media.frame import Frame
from evenblur.regions.descriptors import table
from evenblur.regions.pipeline import Pipeline
from evenblur.regions.segmentation import Segmentation
from evenblur.store.manifest import Manifest, Model
from evenblur.store.onnx_model import OnnxModel

CLASSIFIER = "classifier.onnx"
NETWORK = "network.onnx"


class MaskRecipe(Pipeline):
    classifier: str
    columns: tuple[str, ...] = Field(description="The descriptor values that the classifier takes.")
    follows_score: bool = Field(False, description="Whether its masks must agree with the score.")


@dataclass(frozen=True)
class Judgement:
    """Regions, and one value for each."""

    regions: Segmentation
    probability: Array  # of blur
    blur: Array | None  # σ in pixels as viewed, where the model estimates it


class MaskModel(Model):
    def __init__(self, manifest: Manifest, weights: Mapping[str, bytes]) -> None:
        super().__init__(manifest, weights)
        self.recipe = MaskRecipe(**manifest.recipe)
        self._classifier = OnnxModel(weights[CLASSIFIER])
        learned = "network" in self.recipe.descriptors
        self._network = OnnxModel(weights[NETWORK]).run if learned else None

    def judge(self, frame: Frame, area: Area) -> Judgement:
        regions, columns = self.recipe.run(frame, area, self._network)
        probability = self._classifier(table(columns, self.recipe.columns))[:, 1]
        blur = np.exp(columns["network.log_sigma"]) if self._network else None
        return Judgement(regions, probability.astype(float).clip(0, 1), blur)
