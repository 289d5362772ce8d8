"""A picture's texture as a vector, for people with their own classifier or similarity search."""

from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from evenblur.defaults import DescriptorName
from evenblur.errors import BadParameterError, TooSmallError
from evenblur.media.frame import Frame
from evenblur.operations.equalize import apply_profile
from evenblur.operations.mask import sharp_pixels
from evenblur.operations.options import FeatureOptions
from evenblur.store.library import Library
from evenblur.texture.descriptors import DESCRIPTORS

_EXAMPLE: dict[str, Any] = {
    "descriptor": "ecm",
    "profile": "medium/1",
    "length": 64,
    "vector": [0.0913, 0.0204, 0.0011],
}


class Features(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_extra={"examples": [_EXAMPLE]})

    descriptor: DescriptorName
    profile: str | None = Field(description="The name and version of the profile, if any.")
    length: int = Field(description="The number of values; fixed for a descriptor.")
    vector: list[float]


def features(frame: Frame, library: Library, options: FeatureOptions) -> Features:
    """Describe the valid area of the pixels that equalizing returns."""
    if options.version and options.profile is None:
        raise BadParameterError("`version` picks a version of a profile. Name one with `profile`.")
    profile = None if options.profile is None else library.profile(options.profile, options.version)
    described = frame if profile is None else apply_profile(frame, profile.recipe, library).frame
    find_area = library.area_finder(options.area)
    area = find_area(described)
    counted = None if area.whole else area.valid
    if options.region == "sharp":
        sharp = sharp_pixels(frame, area if described is frame else find_area(frame), library)
        if not sharp.any():
            raise TooSmallError("No region of the picture is sharp. Use region=all.")
        counted = sharp if counted is None else np.minimum(counted, sharp)
    vector = DESCRIPTORS[options.descriptor](described, counted)
    return Features(
        descriptor=options.descriptor,
        profile=profile and profile.label,
        length=len(vector),
        vector=vector.astype(float).round(7).tolist(),
    )
