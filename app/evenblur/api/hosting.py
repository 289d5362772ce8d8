"""What the scoring service and the results service share: neither calls out or tells too much."""

from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from evenblur.api.logs import log_as_json


def offline_app(title: str, description: str, **options: Any) -> FastAPI:
    """An app that logs as JSON, serves its own docs page, and sends no telemetry."""
    log_as_json()
    return FastAPIOffline(
        title=title,
        version=version("evenblur"),
        description=description,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        swagger_ui_parameters={"validatorUrl": None},
        **options,
    )


def server_config(app: FastAPI, host: str, port: int, **options: Any) -> uvicorn.Config:
    """Uvicorn without its own logs, its name in replies, or trust in a proxy's headers."""
    return uvicorn.Config(
        app,
        host=host,
        port=port,
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        **options,
    )
