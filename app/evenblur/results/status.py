"""Probes, and the metrics on which a stalled scan can raise an alert."""

import sqlite3
from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Gauge, generate_latest

from evenblur.api.metrics import LATENCY, REQUESTS
from evenblur.api.routes.status import Status, health
from evenblur.archive.reports.digest import count_by_reason
from evenblur.results.routing import errors, reading

probes_router = APIRouter(tags=["status"])
metrics_router = APIRouter(tags=["status"])
probes_router.get("/healthz")(health)

TIMES = {
    "looked_at": ("last_look", "When a scan last finished listing the source; 0 if none has."),
    "stored_at": ("last_result", "When a scan last stored a result; 0 if none has."),
}


@probes_router.get("/readyz", responses=errors(503))
def readiness(request: Request) -> Status:
    """The database can be read."""
    with reading(request):
        return Status(status="ready")


@metrics_router.get("/metrics", response_class=PlainTextResponse, responses=errors(401, 503))
def metrics(request: Request) -> Response:
    """Items by status and reason, the backlog, and when the scan last looked, for Prometheus."""
    registry = CollectorRegistry()
    with reading(request) as database:
        for metric in (REQUESTS, LATENCY, *_gauges(database)):
            registry.register(metric)
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _gauges(database: sqlite3.Connection) -> Iterator[Gauge]:
    """A source's label is its number, since a folder's path may name a patient."""
    items = _gauge("items", "Items, by their latest result.", "status", "reason")
    backlog = _gauge("backlog", "Items that are yet to be scored, or scored again.")
    for status, reason, count in count_by_reason(database):
        (backlog if status == "waiting" else items.labels(status, reason)).inc(count)
    yield from (items, backlog)
    for column, (name, meaning) in TIMES.items():
        times = _gauge(f"{name}_timestamp_seconds", meaning, "source")
        for source, time in database.execute(f"SELECT id, {column} FROM sources"):
            times.labels(source).set(time or 0)
        yield times


def _gauge(name: str, meaning: str, *labels: str) -> Gauge:
    return Gauge(f"evenblur_scan_{name}", meaning, labels, registry=None)
