"""Care for the socket: clients that still send when refused, and clients that stop reading."""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evenblur.settings import MIB, settings

LINGER_SECONDS = 10
PIECE_BYTES = MIB


class CarefulConnection:
    """Middleware that sends a reply in pieces, each within the stall limit.

    That keeps a large reply in its request's memory budget until the client has taken it. After an
    early refusal the rest of the upload is discarded before the socket closes, since a reset would
    hide the refusal from a client that is still sending.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self.app(scope, receive, send)
        uploading = True

        async def watch() -> Message:
            nonlocal uploading
            message = await receive()
            uploading = message.get("more_body", False)
            return message

        async def pace(message: Message) -> None:
            if message["type"] == "http.response.start":
                if uploading:
                    message["headers"] = [*message["headers"], (b"connection", b"close")]
                return await send(message)
            body = message["body"]
            for start in range(0, len(body) or 1, PIECE_BYTES):
                end = start + PIECE_BYTES
                more = end < len(body) or uploading or message.get("more_body", False)
                async with asyncio.timeout(settings().stall_seconds):
                    await send({**message, "body": body[start:end], "more_body": more})
            return None

        with suppress(TimeoutError):  # returning with the reply unfinished closes the socket
            await self.app(scope, watch, pace)
        if uploading:
            with suppress(TimeoutError):
                async with asyncio.timeout(min(LINGER_SECONDS, settings().stall_seconds)):
                    while uploading:
                        await watch()
            await send({"type": "http.response.body"})
        return None
