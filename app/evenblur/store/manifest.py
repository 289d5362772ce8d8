"""What describes a stored version: `manifest.json`, and the model built from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from evenblur.defaults import Kind

FORMAT_VERSION = 1
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"


class TrainingData(BaseModel):
    images: int = Field(description="How many pictures the model was made from.")
    credit: str = Field(description="The data's name and authors.")
    terms: str = Field(description="The terms under which the data may be used.")


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: PositiveInt = Field(description="The layout of the manifest and its folder.")
    kind: Kind
    name: str = Field(pattern=NAME_PATTERN)
    version: PositiveInt
    feature_version: PositiveInt = Field(description="The definition of the model's inputs.")
    classes: list[str]
    recipe: dict[str, Any] = Field(description="How the model is applied; depends on its kind.")
    checksums: dict[Annotated[str, Field(pattern=NAME_PATTERN)], str] = Field(
        description="The SHA-256 of each weights file."
    )
    data: TrainingData
    command: str = Field(description="The command that made the model.")
    evaluation: dict[str, Any] = Field(description="What validation measured.")


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A model that training has made, before it has a name and a version."""

    recipe: BaseModel
    feature_version: int
    images: int
    classes: Sequence[str] = ()
    weights: Mapping[str, bytes] = field(default_factory=dict)
    evaluation: Mapping[str, Any] = field(default_factory=dict)


class Model:
    """A loaded version. Each kind parses `manifest.recipe` and opens its own weights."""

    FEATURE_VERSION: ClassVar[int] = 1  # the one that training writes
    OLDER_FEATURE_VERSIONS: ClassVar[tuple[int, ...]] = ()  # those that are still computed

    def __init__(self, manifest: Manifest, weights: Mapping[str, bytes]) -> None:
        self.manifest = manifest
        self.label = f"{manifest.name}/{manifest.version}"
