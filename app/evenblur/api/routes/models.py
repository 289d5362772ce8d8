"""What is loaded."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from evenblur.api.problems import documented
from evenblur.defaults import Kind
from evenblur.operations.options import ModelOptions
from evenblur.store.library import Library
from evenblur.store.manifest import Manifest
from evenblur.store.profile import Profile
from evenblur.store.registry import Entry

router = APIRouter(prefix="/v1", tags=["models"], responses=documented(401))


class StoredModel(Manifest):
    active: int = Field(description="The version that answers by default.")
    versions: list[int] = Field(description="Every version that is loaded.")
    shipped: bool = Field(description="Whether it came with evenblur.")


class StoredProfile(Profile):
    name: str = Field(examples=["medium"])
    version: int = Field(description="The active version.")
    versions: list[int]


class Models(BaseModel):
    models: list[StoredModel]


class Profiles(BaseModel):
    profiles: list[StoredProfile]


@router.get("/models")
async def models(request: Request) -> Models:
    """The active version of every model and profile."""
    library: Library = request.app.state.models.library
    return Models(models=[_describe(library, entry) for entry in library.entries()])


@router.get("/models/{kind}/{name}", responses=documented(404, 422))
async def model(
    request: Request, kind: Kind, name: str, query: Annotated[ModelOptions, Query()]
) -> StoredModel:
    """One version's manifest: classes, recipe, provenance and evaluation."""
    library: Library = request.app.state.models.library
    return _describe(library, library.entry(kind, name), query.version)


@router.get("/profiles")
async def profiles(request: Request) -> Profiles:
    """The profiles that `/v1/equalize` takes."""
    library: Library = request.app.state.models.library
    return Profiles(
        profiles=[
            StoredProfile(
                name=entry.name,
                version=entry.active,
                versions=entry.versions,
                **library.profile(entry.name).manifest.recipe,
            )
            for entry in library.entries("profile")
        ]
    )


def _describe(library: Library, entry: Entry, version: int | None = None) -> StoredModel:
    manifest = library.model(entry.kind, entry.name, version).manifest
    return StoredModel(
        **dict(manifest), active=entry.active, versions=entry.versions, shipped=entry.shipped
    )
