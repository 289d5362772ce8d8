"""Probes and metrics. They run on the event loop, so they answer under any load."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel

from evenblur.api.problems import documented

probes_router = APIRouter(tags=["status"])
metrics_router = APIRouter(tags=["status"])


class Status(BaseModel):
    status: Literal["alive", "ready"]


@probes_router.get("/healthz")
async def health() -> Status:
    """The process is alive."""
    return Status(status="alive")


@probes_router.get("/readyz")
async def readiness() -> Status:
    """The models are loaded and warm: the port opens only then."""
    return Status(status="ready")


@metrics_router.get("/metrics", response_class=PlainTextResponse, responses=documented(401))
async def metrics() -> Response:
    """Requests, latency, the queue and verdicts, for Prometheus."""
    return Response(generate_latest(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
