"""What Prometheus sees. Every label comes from a fixed set."""

from prometheus_client import Counter, Gauge, Histogram

from evenblur.api.capacity import Capacity

REQUESTS = Counter("evenblur_requests", "Requests answered.", ["route", "status"])
LATENCY = Histogram(
    "evenblur_request_seconds",
    "From a request's headers to the end of its reply.",
    ["route"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
)
VERDICTS = Counter("evenblur_verdicts", "Pictures and video frames scored.", ["verdict"])
_QUEUE = Gauge("evenblur_queue_requests", "Requests uploading, waiting or running.")
_QUEUE_LIMIT = Gauge("evenblur_queue_limit", "The most requests that are accepted at once.")
_MEMORY = Gauge("evenblur_memory_reserved_bytes", "Memory promised to large pictures.")
_SPOOL = Gauge("evenblur_spool_reserved_bytes", "Disk promised to large uploads.")


def watch(capacity: Capacity) -> None:
    _QUEUE.set_function(lambda: capacity.queue.used)
    _QUEUE_LIMIT.set(capacity.queue.limit)
    _MEMORY.set_function(lambda: capacity.memory.used)
    _SPOOL.set_function(lambda: capacity.spool.used)
