"""The class of the routes that take a file."""

from contextlib import asynccontextmanager
from typing import Any, get_origin, get_type_hints

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.types import Receive, Scope, Send

from evenblur.api.auth import check_key
from evenblur.api.job import admit
from evenblur.api.problems import bad_parameters
from evenblur.lazy import lazy

_admitted = asynccontextmanager(admit)


class JobRoute(APIRoute):
    """Checks the key and calls `endpoint(job, query)`, which returns a model or a `Response`.

    FastAPI documents these routes, but its general way to fill in their arguments would cost a
    tenth of a small picture's time.
    """

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":
            return await super().handle(scope, receive, send)
        request = Request(scope, receive, send)
        await check_key(request)
        query = self._parse(request)
        async with _admitted(request) as job:
            reply = await self.endpoint(job, query)
            if isinstance(reply, BaseModel):
                reply = Response(reply.model_dump_json(), media_type="application/json")
            return await reply(scope, receive, send)

    @lazy
    def _model(self) -> type[BaseModel]:
        return get_type_hints(self.endpoint)["query"]

    @lazy
    def _lists(self) -> set[str]:
        """The options that may be given several times. Of any other, the last one counts."""
        fields = self._model.model_fields.items()
        return {name for name, field in fields if get_origin(field.annotation) is tuple}

    def _parse(self, request: Request) -> BaseModel:
        given = request.query_params
        values: dict[str, Any] = {
            name: given.getlist(name) if name in self._lists else given[name] for name in given
        }
        try:
            return self._model.model_validate(values)
        except ValidationError as error:
            raise bad_parameters(error.errors()) from None
