"""A texture model: an estimate of a patch's blur, and a classifier for each band of blur."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt

from evenblur.arrays import Array, Flags, Floats
from evenblur.store.manifest import Manifest, Model
from evenblur.store.onnx_model import OnnxModel
from evenblur.store.profile import Profile
from evenblur.texture.descriptors import DESCRIPTORS

BLUR = "blur.onnx"
EXPERT = "expert-{}.onnx"


class ExpertOutputs(NamedTuple):
    """The graphs' outputs before calibration, with a row for each patch."""

    scores: Array  # for each class
    blur: Array  # the estimated σ beyond the training pictures' own, in pixels
    distances: Array  # from each class, and last from the heavily blurred copies of all classes


class Predictions(NamedTuple):
    probabilities: Array
    unfamiliar: Flags
    too_blurry: Flags


class Calibration(BaseModel):
    """What validation found, to turn outputs into predictions."""

    model_config = ConfigDict(frozen=True)

    temperature: PositiveFloat
    validated_blur: float  # σ in pixels, up to which the accuracy held
    blur_limit: PositiveFloat  # the estimate past which a patch is too blurry
    distance_limit: PositiveFloat  # the distance from its class past which it is unfamiliar

    def predict(self, outputs: ExpertOutputs) -> Predictions:
        scores, blur, distances = outputs
        blurry = blur > self.blur_limit
        # A blurry patch's likeliest class is unreliable, so it is measured from the nearest one.
        own = distances[np.arange(len(scores)), scores.argmax(axis=1)]
        unfamiliar = np.where(blurry, distances.min(axis=1), own) > self.distance_limit
        return Predictions(softmax(scores / self.temperature), unfamiliar, blurry & ~unfamiliar)


class FeatureRecipe(BaseModel):
    """How a picture is turned into features, in training as in serving."""

    model_config = ConfigDict(frozen=True)

    descriptor: str
    profile: Profile | None
    patch_size: PositiveInt  # pixels a side
    colour: bool


class TextureRecipe(FeatureRecipe):
    bands: tuple[float, ...]  # for each expert, the σ at which its share is 1
    calibration: Calibration


class Experts:
    """Runs a model's graphs on rows of features. Between two bands, both experts are blended."""

    def __init__(self, weights: Mapping[str, bytes], bands: Sequence[float]) -> None:
        self._bands = bands
        self._blur = OnnxModel(weights[BLUR])
        self._experts = [OnnxModel(weights[EXPERT.format(band)]) for band in range(len(bands))]

    def __call__(self, features: Floats) -> ExpertOutputs:
        blur = self._blur(features)
        scores, distances = [], []
        for expert, peak in zip(self._experts, np.eye(len(self._bands)), strict=True):
            share = np.interp(blur, self._bands, peak)[:, None]
            if share.any():
                own_scores, own_distances = expert.run(features)
                scores.append(share * own_scores)
                distances.append(share * own_distances)
        return ExpertOutputs(np.sum(scores, axis=0), blur, np.sum(distances, axis=0))


class TextureModel(Model):
    FEATURE_VERSION = 1

    def __init__(self, manifest: Manifest, weights: Mapping[str, bytes]) -> None:
        super().__init__(manifest, weights)
        self.recipe = TextureRecipe(**manifest.recipe)
        self.describe = DESCRIPTORS[self.recipe.descriptor]
        self._experts = Experts(weights, self.recipe.bands)

    def predict(self, features: Floats) -> Predictions:
        return self.recipe.calibration.predict(self._experts(features))


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    return odds / odds.sum(axis=1, keepdims=True)
