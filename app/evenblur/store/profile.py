"""Profiles: the level of blur that equalization brings pictures to."""

from collections.abc import Mapping
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from evenblur.defaults import AreaMode, MeasureName, Method
from evenblur.store.manifest import Manifest, Model


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    measure: MeasureName = Field(description="What is brought to the threshold.")
    threshold: float = Field(gt=0, description="In the measure's unit.", examples=[2.5])
    method: Method = Field(
        description="`iterative` adds whole passes of a 3×3 kernel until the threshold is reached; "
        "`exact` lands within 3% of it."
    )
    area: AreaMode = Field(description="Where the measure is taken.")
    sigma_version: PositiveInt | None = Field(
        None, description="The version of the σ model that measures `sigma`.", examples=[1]
    )

    @model_validator(mode="after")
    def _pins_its_sigma_model(self) -> Self:
        if self.measure == "sigma" and self.sigma_version is None:
            raise ValueError("a profile on `sigma` needs `sigma_version`")
        return self


class ProfileModel(Model):
    def __init__(self, manifest: Manifest, weights: Mapping[str, bytes]) -> None:
        super().__init__(manifest, weights)
        self.recipe = Profile.model_validate(manifest.recipe)
