"""The parts of the OpenAPI document that FastAPI can't read off a route's signature."""

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_
from typing import Any, get_args

from pydantic import BaseModel

from evenblur.api.problems import Problem, documented
from evenblur.api.upload import FIELD

_FILE = {"type": "string", "format": "binary"}
BYTES, JSON, JSON_LINES = "application/octet-stream", "application/json", "application/x-ndjson"


def takes_files(
    name: str, *, many: bool = False, reply: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Route arguments for an upload, its errors, and a `reply` that is not a JSON model."""
    field = {"type": "array", "items": _FILE} if many else _FILE
    form = {"type": "object", "properties": {FIELD: field}, "required": [FIELD]}
    content = {
        "multipart/form-data": {"schema": form},
        BYTES: {"schema": _FILE},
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


def lines_reply(lines: Mapping[str, tuple[type[BaseModel], dict[str, Any]]]) -> dict[str, Any]:
    """`lines` names each kind of line, and gives its model and the values of an example."""
    examples = {
        name: {"value": model.model_validate(values).model_dump_json()}
        for name, (model, values) in lines.items()
    }
    return {
        "model": reduce(or_, (model for model, _ in lines.values())),
        "description": "One of these a line.",
        "content": {JSON_LINES: {"examples": examples}},
    }


def example_of(model: type[BaseModel]) -> dict[str, Any]:
    """The model's own example, or else one that is put together from those of its fields."""
    extra: Any = model.model_config.get("json_schema_extra")
    if extra:
        return extra["examples"][0]
    example = {}
    for name, field in model.model_fields.items():
        if field.examples:
            example[name] = field.examples[0]
        elif field.is_required():  # a list of models
            example[name] = [example_of(*get_args(field.annotation))]
    return example


def complete(document: dict[str, Any]) -> dict[str, Any]:
    """Add what FastAPI can't know to its document."""
    schemas = document["components"]["schemas"]
    schemas["Problem"] = Problem.model_json_schema()
    schemas["FrameScore"].pop("examples", None)  # inherited from a still's score
    for path in document["paths"].values():
        if "post" in path:
            reply = path["post"]["responses"]["200"]
            reply["content"] = _for_generators(reply["content"])
    return document


def _for_generators(content: dict[str, Any]) -> dict[str, Any]:
    """A generated client reads every reply as the first type that it knows.

    It knows neither pictures nor JSON lines, so those are also listed as plain bytes, before JSON.
    """
    if JSON_LINES in content:
        content[JSON_LINES]["schema"].pop("type", None)  # FastAPI takes all but JSON for a string
    unknown = {name: entry for name, entry in content.items() if name != JSON}
    return unknown | {BYTES: {"schema": _FILE}} | content if unknown else content
