"""Keeping patients' pictures from caches and from other web sites, and letting a browser log in."""

from base64 import b64decode
from contextlib import suppress
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evenblur.api.problems import Problem
from evenblur.settings import settings

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
WRONG_HOST = "Without EVENBLUR_API_KEY, this service answers only as localhost or 127.0.0.1."


class Privacy:
    """Middleware for every request and reply."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def guard(message: Message) -> None:
            if message["type"] == "http.response.start":
                reply = MutableHeaders(scope=message)
                reply.update(HEADERS)
                if message["status"] == 401:
                    reply.append("WWW-Authenticate", 'Basic realm="evenblur", charset="UTF-8"')
            await send(message)

        request = MutableHeaders(scope=scope)
        _take_password_as_key(request)
        # Another web site could point its own name at the loopback, and then read the replies.
        if settings().api_key is None and not is_loopback(_host_of(request)):
            return await Problem.plain(403, WRONG_HOST).response()(scope, receive, guard)
        return await self.app(scope, receive, guard)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _host_of(request: MutableHeaders) -> str:
    host = request.get("Host", "")
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _take_password_as_key(request: MutableHeaders) -> None:
    """A browser can't send a bearer token for a page or a picture, but it can send a password."""
    scheme, _, login = request.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            password = b64decode(login).partition(b":")[2].decode("latin-1")
            request["Authorization"] = f"Bearer {password}"
