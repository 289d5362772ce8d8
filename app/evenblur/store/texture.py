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


class Readings(NamedTuple):
    """What the weights make of some patches, one row each."""

    scores: Array  # for each class
    blur: Array  # the estimated σ beyond the training pictures' own, in pixels
    distances: Array  # from each class, and last from all classes heavily blurred


class Answers(NamedTuple):
    probabilities: Array
    unfamiliar: Flags
    too_blurry: Flags


class Calibration(BaseModel):
    """What validation found, to turn readings into answers."""

    model_config = ConfigDict(frozen=True)

    temperature: PositiveFloat
    validated_blur: float  # σ in pixels, up to which the accuracy held
    blur_limit: PositiveFloat  # the estimate past which a patch is too blurry
    distance_limit: PositiveFloat  # the distance from its class past which it is unfamiliar

    def answer(self, readings: Readings) -> Answers:
        scores, blur, distances = readings
        blurry = blur > self.blur_limit
        # A blurry patch's class is not to be trusted, so it need only resemble any.
        own = distances[np.arange(len(scores)), scores.argmax(axis=1)]
        unfamiliar = np.where(blurry, distances.min(axis=1), own) > self.distance_limit
        return Answers(softmax(scores / self.temperature), unfamiliar, blurry & ~unfamiliar)


class View(BaseModel):
    """How a model looks at a picture."""

    model_config = ConfigDict(frozen=True)

    descriptor: str
    profile: Profile | None
    patch_size: PositiveInt  # pixels a side
    colour: bool


class TextureRecipe(View):
    bands: tuple[float, ...]  # for each expert, the σ at which it alone is asked
    calibration: Calibration


class Reader:
    """Runs weights on rows of features. Between two bands, both experts have a say."""

    def __init__(self, weights: Mapping[str, bytes], bands: Sequence[float]) -> None:
        self._bands = bands
        self._blur = OnnxModel(weights[BLUR])
        self._experts = [OnnxModel(weights[EXPERT.format(band)]) for band in range(len(bands))]

    def __call__(self, features: Floats) -> Readings:
        blur = self._blur(features)
        scores, distances = [], []
        for expert, peak in zip(self._experts, np.eye(len(self._bands)), strict=True):
            say = np.interp(blur, self._bands, peak)[:, None]
            if say.any():
                its_scores, its_distances = expert.run(features)
                scores.append(say * its_scores)
                distances.append(say * its_distances)
        return Readings(np.sum(scores, axis=0), blur, np.sum(distances, axis=0))


class TextureModel(Model):
    FEATURE_VERSION = 1

    def __init__(self, manifest: Manifest, weights: Mapping[str, bytes]) -> None:
        super().__init__(manifest, weights)
        self.recipe = TextureRecipe(**manifest.recipe)
        self.describe = DESCRIPTORS[self.recipe.descriptor]
        self._read = Reader(weights, self.recipe.bands)

    def answer(self, features: Floats) -> Answers:
        return self.recipe.calibration.answer(self._read(features))


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    return odds / odds.sum(axis=1, keepdims=True)
