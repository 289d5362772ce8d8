"""Naming a picture's texture, or saying why not."""

from contextlib import suppress
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from evenblur.arrays import Bytes
from evenblur.blur.area import Area
from evenblur.errors import TooSmallError
from evenblur.media.frame import Frame
from evenblur.operations.equalize import apply_profile
from evenblur.operations.mask import sharp_pixels
from evenblur.operations.options import ClassifyOptions
from evenblur.store.library import Library
from evenblur.store.texture import Predictions, TextureModel
from evenblur.texture.patches import cut_patches

Reason = Literal["unfamiliar", "too-blurry"]


_EXAMPLE: dict[str, Any] = {
    "label": "linen",
    "reason": None,
    "confidence": 0.97,
    "probabilities": {"corduroy": 0.01, "cotton": 0.02, "linen": 0.97},
    "patches": 1,
    "model": "materials/1",
}


class Classification(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_extra={"examples": [_EXAMPLE]})

    label: str | None = Field(description="The most probable class, or null with a `reason`.")
    reason: Reason | None = Field(
        description="`unfamiliar`: unlike the training data. `too-blurry`: past the blur that the "
        "model was validated on."
    )
    confidence: float = Field(description="The highest of the probabilities.")
    probabilities: dict[str, float] = Field(
        description="For each class, supposing that the picture shows one of them."
    )
    patches: int = Field(description="How many patches of the picture were classified.")
    model: str = Field(description="The name and version of the model.")


def needs_colour(library: Library, options: ClassifyOptions) -> bool:
    """Whether to decode a picture's colour at once. Decoding only its luma is quicker."""
    recipe = library.texture(options.model, options.version).recipe
    return recipe.colour or recipe.profile is not None or options.region == "sharp"


def classify(frame: Frame, library: Library, options: ClassifyOptions) -> Classification:
    model = library.texture(options.model, options.version)
    profile = model.recipe.profile
    seen = frame if profile is None else apply_profile(frame, profile, library).frame
    find_area = library.area_finder(options.area)
    area = find_area(seen)
    if options.region == "all":
        predictions = _predict(seen, model, area, None)
        return _present(predictions, _reason(predictions), model)
    sharp = sharp_pixels(frame, area if seen is frame else find_area(frame), library)
    with suppress(TooSmallError):
        predictions = _predict(seen, model, area, sharp)
        return _present(predictions, _reason(predictions), model)
    # Too little is sharp to describe. A reply needs probabilities, so they come from the whole.
    return _present(_predict(seen, model, area, None), "too-blurry", model)


def _predict(frame: Frame, model: TextureModel, area: Area, region: Bytes | None) -> Predictions:
    size, colour = model.recipe.patch_size, model.recipe.colour
    patches = cut_patches(frame, area, size=size, colour=colour, region=region)
    return model.predict(np.array([model.describe(patch.frame, patch.mask) for patch in patches]))


def _reason(predictions: Predictions) -> Reason | None:
    """A label needs most of the patches to pass."""
    unfamiliar, too_blurry = predictions.unfamiliar.sum(), predictions.too_blurry.sum()
    if 2 * (unfamiliar + too_blurry) < len(predictions.probabilities):
        return None
    return "too-blurry" if too_blurry > unfamiliar else "unfamiliar"


def _present(
    predictions: Predictions, reason: Reason | None, model: TextureModel
) -> Classification:
    passed = ~(predictions.unfamiliar | predictions.too_blurry)
    probabilities = (
        predictions.probabilities if reason else predictions.probabilities[passed]
    ).mean(axis=0)
    classes, rounded = model.manifest.classes, probabilities.round(6)
    return Classification(
        label=None if reason else classes[probabilities.argmax()],
        reason=reason,
        confidence=rounded.max(),
        probabilities=dict(zip(classes, rounded.tolist(), strict=True)),
        patches=len(passed),
        model=model.label,
    )
