"""Putting the results service together, and running it."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import uvicorn
from anyio import CapacityLimiter
from fastapi import FastAPI

from evenblur.api.auth import key_checks
from evenblur.api.hosting import offline_app, server_config
from evenblur.api.observer import Observer
from evenblur.api.problems import Problem, answer_errors
from evenblur.archive import database
from evenblur.errors import BadParameterError
from evenblur.results import review, routes, status
from evenblur.results.privacy import Privacy, is_loopback
from evenblur.settings import settings

DESCRIPTION = """
Serves the results of `evenblur scan`, also while it runs: which studies have changed, what to
retake in each, and the pictures. Errors are `application/problem+json`.
"""
CUT_OFF_SECONDS = 20  # after SIGTERM; under docker-compose.yml's stop_grace_period


def create_app(path: Path) -> FastAPI:
    app = offline_app(
        "evenblur results",
        DESCRIPTION,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.path = path
    app.state.decoders = CapacityLimiter(settings().workers)
    answer_errors(app)
    app.add_middleware(Privacy)
    app.add_middleware(Observer)
    for router in (routes.router, review.router, review.page_router, status.metrics_router):
        app.include_router(router, dependencies=key_checks())
    app.include_router(status.probes_router)
    generate = app.openapi
    app.openapi = cache(lambda: _with_problem(generate()))  # type: ignore[method-assign]
    return app


def run(path: Path, host: str, port: int) -> None:
    if settings().api_key is None and not is_loopback(host):
        raise BadParameterError(
            "The results show patients' pictures. To listen on any address but the loopback, "
            "set EVENBLUR_API_KEY."
        )
    # Opening it finds a wrong file now, and migrates an older one where that is allowed.
    may_write = all(os.access(each, os.W_OK) for each in (path, path.resolve().parent))
    with database.writing(path) if may_write else database.reading(path, older=False):
        pass
    config = server_config(
        create_app(path),
        host,
        port,
        http="h11",  # httptools would lose the body of a request that offers an upgrade
        timeout_graceful_shutdown=CUT_OFF_SECONDS,
    )
    uvicorn.Server(config).run()


def _with_problem(document: dict[str, Any]) -> dict[str, Any]:
    document["components"]["schemas"]["Problem"] = Problem.model_json_schema()
    return document
