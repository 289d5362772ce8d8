"""The parts of the OpenAPI document that FastAPI can't read off a route's signature."""

from collections.abc import Iterable, Mapping
from typing import Any

from evenblur.api.problems import documented
from evenblur.api.upload import FIELD

_FILE = {"type": "string", "format": "binary"}


def takes_files(
    name: str, *, many: bool = False, reply: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Route arguments for an upload, its errors, and a `reply` that is not a JSON model."""
    field = {"type": "array", "items": _FILE} if many else _FILE
    form = {"type": "object", "properties": {FIELD: field}, "required": [FIELD]}
    content = {
        "multipart/form-data": {"schema": form},
        "application/octet-stream": {"schema": _FILE},
    }
    return {
        "name": name,
        "operation_id": name,
        "responses": {200: reply or {}, **documented(400, 401, 404, 408, 413, 415, 422, 503)},
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
    }


def picture_reply(
    media_types: Iterable[str], headers: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """`headers` maps each name to its meaning."""
    meanings = {"X-Frames": "How many frames the file holds.", **(headers or {})}
    return {
        "content": {media_type: {"schema": _FILE} for media_type in media_types},
        "headers": {
            name: {"description": meaning, "schema": {"type": "string"}}
            for name, meaning in meanings.items()
        },
    }
