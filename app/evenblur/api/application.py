"""Putting the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from fastapi import FastAPI

from evenblur.api import metrics
from evenblur.api.auth import key_checks
from evenblur.api.capacity import Capacity
from evenblur.api.connection import CarefulConnection
from evenblur.api.hosting import offline_app
from evenblur.api.loading import ServedModels
from evenblur.api.observer import Observer
from evenblur.api.openapi import complete
from evenblur.api.problems import answer_errors
from evenblur.api.routes import models, page, pictures, sequences, status
from evenblur.settings import settings

DESCRIPTION = """
Scores blur, equalizes it, classifies textures in spite of it, and masks blurry regions.

Every POST takes its file as the multipart field `image` or as the raw body, and its options in the
query string. Errors are `application/problem+json`.
"""


def create_app() -> FastAPI:
    app = offline_app(
        "evenblur",
        DESCRIPTION,
        lifespan=_lifespan,
    )
    app.state.capacity = Capacity(settings())
    metrics.watch(app.state.capacity)
    answer_errors(app)
    app.add_middleware(Observer)
    app.add_middleware(CarefulConnection)
    for router in (pictures.router, sequences.router, models.router, status.metrics_router):
        app.include_router(router, dependencies=key_checks())
    app.include_router(status.probes_router)
    page.mount(app)
    _complete_document(app)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    if not hasattr(app.state, "models"):  # `evenblur serve` has loaded them already.
        app.state.models = ServedModels()
    with app.state.capacity.workers:
        async with app.state.models.reloading_on_sighup():
            yield


def _complete_document(app: FastAPI) -> None:
    generate = app.openapi
    app.openapi = cache(lambda: complete(generate()))  # type: ignore[method-assign]
