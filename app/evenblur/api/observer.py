"""A request id, a log line and the metrics for every request."""

import random
import re
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evenblur.api import metrics
from evenblur.api.logs import logger
from evenblur.api.problems import Problem

_SAFE_ID = re.compile(r"[A-Za-z0-9-]{1,64}")
_UNLOGGED = {"/healthz", "/readyz", "/metrics"}


class Observer:
    """Middleware. It records the route's template, never a path, query or file name."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        started = time.perf_counter()
        offered = Headers(scope=scope).get("x-request-id", "")
        request_id = offered if _SAFE_ID.fullmatch(offered) else f"{random.getrandbits(64):016x}"
        status = 0

        async def label(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            await self.app(scope, receive, label)
        except TimeoutError:
            scope["state"]["error_code"] = "stalled-reader"
            raise
        except Exception:
            logger.exception("unexpected error", extra={"fields": {"request_id": request_id}})
            if not status:
                detail = f"A fault in evenblur. The log has it under request id {request_id}."
                await Problem.plain(500, detail).response()(scope, receive, label)
        finally:
            _record(scope, request_id, status, time.perf_counter() - started)


def _record(scope: Scope, request_id: str, status: int, seconds: float) -> None:
    route = getattr(scope.get("route"), "path", "other")
    metrics.REQUESTS.labels(route, status).inc()
    metrics.LATENCY.labels(route).observe(seconds)
    if route not in _UNLOGGED:
        fields = {
            "request_id": request_id,
            "method": scope["method"],
            "route": route,
            "status": status,
            "error": scope["state"].get("error_code"),
            "ms": round(1000 * seconds, 1),
        }
        logger.info("request", extra={"fields": fields})
