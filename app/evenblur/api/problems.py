"""Errors as RFC 9457 problem details."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from evenblur import errors
from evenblur.errors import EvenblurError

MEDIA_TYPE = "application/problem+json"
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
MEANINGS = {
    400: "No file, an empty one, or a malformed upload.",
    401: "The service has an API key, and the request doesn't match it.",
    404: "An unknown profile, model or version.",
    408: "The upload stalled.",
    413: "Over a limit.",
    415: "Not a format that evenblur reads.",
    422: "A damaged file, a bad parameter, or a picture too small for the operation.",
    503: "The queue, the spool or the memory is full. See `Retry-After`.",
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: str = Field(description="The cause and the mend.")

    @classmethod
    def of(cls, error: EvenblurError) -> "Problem":
        title = HTTPStatus(error.status).phrase
        return cls(title=title, status=error.status, code=error.code, detail=str(error))

    @classmethod
    def plain(cls, status: int, detail: str) -> "Problem":
        title = HTTPStatus(status).phrase
        return cls(title=title, status=status, code=title.lower().replace(" ", "-"), detail=detail)

    def response(self, headers: Mapping[str, str] | None = None) -> Response:
        headers = headers or HEADERS.get(self.status)
        return Response(self.model_dump_json(), self.status, headers, MEDIA_TYPE)


EXAMPLES = {
    error.status: Problem.of(error)
    for error in (
        errors.NoFileError("No file. Send one as the multipart field `image` or as the body."),
        errors.UnauthorizedError("Send the service's key as `Authorization: Bearer KEY`."),
        errors.UnknownModelError("There is no mask model 'best'. Choose from: default, pyramid."),
        errors.StalledUploadError("The upload stalled. Send it again."),
        errors.TooLargeError("A batch holds up to 256 files. Split it."),
        errors.UnsupportedFormatError("evenblur doesn't read PDF. Convert it to PNG."),
        errors.DamagedFileError("This MP4 file is cut short. Copy or export it again."),
        errors.BusyError("The queue is full. Try again shortly."),
    )
}


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """OpenAPI's entries for these errors."""
    schema = {"$ref": "#/components/schemas/Problem"}
    return {
        status: {
            "description": MEANINGS[status],
            "content": {MEDIA_TYPE: {"schema": schema, "example": EXAMPLES[status].model_dump()}},
        }
        for status in statuses
    }


def answer_errors(app: FastAPI) -> None:
    @app.exception_handler(EvenblurError)
    async def ours(request: Request, error: EvenblurError) -> Response:
        request.state.error_code = error.code
        return Problem.of(error).response()

    @app.exception_handler(RequestValidationError)
    async def bad_parameter(request: Request, error: RequestValidationError) -> Response:
        detail = " ".join(map(_explain, error.errors()[:5]))
        return await ours(request, errors.BadParameterError(detail))

    @app.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        detail = f"{error.detail}. The routes and their methods are listed at /docs."
        return Problem.plain(error.status_code, detail).response(error.headers)


def _explain(fault: Mapping[str, Any]) -> str:
    name = str(fault["loc"][1])[:64]
    if fault["type"] == "extra_forbidden":
        return f"There is no parameter {name!r}; /docs lists them."
    return f"Parameter {name!r}: {fault['msg']}."
