"""What the routes share: the database, the decoders, and their errors' documentation."""

import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Annotated, Any, TypeVar

from anyio import to_thread
from fastapi import Path, Request

from evenblur.api.problems import MEANINGS, MEDIA_TYPE
from evenblur.archive import database

Value = TypeVar("Value")

MAX_INTEGER = 2**63 - 1  # SQLite's
ERRORS = {
    401: MEANINGS[401],
    404: "The scan has no such study or item.",
    422: "A bad parameter, or a file that has become unreadable.",
    502: "The folder or archive doesn't give the picture.",
    503: "The database can't be used.",
}
BINARY = {"schema": {"type": "string", "format": "binary"}}

ItemNumber = Annotated[int, Path(ge=1, le=MAX_INTEGER, description="The `item` of a row.")]


def reading(request: Request) -> AbstractContextManager[sqlite3.Connection]:
    return database.reading(request.app.state.path, older=False)


def writing(request: Request) -> AbstractContextManager[sqlite3.Connection]:
    return database.writing(request.app.state.path, create=False)


async def decoding(request: Request, work: Callable[[], Value]) -> Value:
    """One picture a core at a time, so that they neither fill memory nor hold up other routes."""
    return await to_thread.run_sync(work, limiter=request.app.state.decoders)


def errors(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": ERRORS[status], "content": content} for status in statuses}


def file_reply(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """A generated client reads a reply only if it is also listed as plain bytes."""
    return {200: {"content": dict.fromkeys(("application/octet-stream", *media_types), BINARY)}}
