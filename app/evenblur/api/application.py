"""Putting the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from evenblur.api import metrics
from evenblur.api.auth import key_checks
from evenblur.api.capacity import Capacity
from evenblur.api.connection import CarefulConnection
from evenblur.api.logs import log_as_json, logger
from evenblur.api.observer import Observer
from evenblur.api.openapi import complete
from evenblur.api.problems import answer_errors
from evenblur.api.routes import models, page, pictures, sequences, status
from evenblur.media.reader import load_readers
from evenblur.operations.warm import warm_all, warm_descriptors
from evenblur.settings import settings
from evenblur.store.library import Library

DESCRIPTION = """
Scores blur, equalizes it, classifies textures in spite of it, and masks blurry regions.

Every POST takes its file as the multipart field `image` or as the raw body, and its options in the
query string. Errors are `application/problem+json`.
"""


def create_app() -> FastAPI:
    log_as_json()
    app = FastAPIOffline(
        title="evenblur",
        version=version("evenblur"),
        description=DESCRIPTION,
        redoc_url=None,
        lifespan=_lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        swagger_ui_parameters={"validatorUrl": None},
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


@cache
def warm_library() -> Library:
    """Load and run every version. A bad one is left out, unless it is active: that is an error."""
    logger.info("loading models; the first start also compiles, which can take a minute")
    library = Library()
    for entry, number, fault in list(warm_all(library)):
        if fault and number == entry.active:
            raise fault
        if fault:
            logger.warning("left out: %s", fault)
            library.withdraw(entry.kind, entry.name, number)
    library.texture(settings().texture_model)  # an unknown default is an error too
    warm_descriptors(library)
    load_readers()
    return library


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.library = warm_library()
    with app.state.capacity.workers:
        yield


def _complete_document(app: FastAPI) -> None:
    generate = app.openapi
    app.openapi = cache(lambda: complete(generate()))  # type: ignore[method-assign]
