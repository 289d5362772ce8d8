"""One accepted request: its place in the queue, its upload, and its turns on the workers."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, closing, suppress
from typing import Annotated, Any, BinaryIO, TypeVar

from fastapi import Depends, Request

from evenblur.api.capacity import Capacity
from evenblur.api.footprints import Footprint
from evenblur.api.upload import Upload
from evenblur.media.reader import Media, open_media
from evenblur.settings import settings
from evenblur.store.library import Library

Result = TypeVar("Result")


class _NeedsMemoryError(Exception):
    def __init__(self, amount: int) -> None:
        self.amount = amount


class Job:
    """What it holds is released by `holdings`, once the reply has been sent."""

    def __init__(self, request: Request, holdings: AsyncExitStack) -> None:
        self.request = request
        self.library: Library = request.app.state.library
        self._capacity: Capacity = request.app.state.capacity
        self._holdings = holdings
        self._turn: asyncio.Future[Any] | None = None
        holdings.enter_context(self._capacity.places.lent())

    def count_as_long(self) -> None:
        self._holdings.enter_context(self._capacity.long_places.lent())

    async def receive(self, *, max_bytes: int, max_files: int = 1) -> Upload:
        upload = Upload(self._capacity.spool, max_bytes=max_bytes, max_files=max_files)
        self._holdings.enter_context(closing(upload))
        await upload.receive(self.request)
        return upload

    async def run(self, work: Callable[[], Result]) -> Result:
        """Take one turn on a worker, behind the turns that were asked for earlier."""

        def turn() -> Result:
            self._capacity.check_open()
            return work()

        self._turn = asyncio.get_running_loop().run_in_executor(self._capacity.workers, turn)
        result = await asyncio.shield(self._turn)
        self._turn = None
        return result

    async def settle(self) -> None:
        """Wait out a turn that was left running, since a thread can't be stopped."""
        if self._turn:
            with suppress(Exception):
                await self._turn
            self._turn = None

    async def process(self, work: Callable[[Media], Result], footprint: Footprint) -> Result:
        """Receive the request's one file, and work on it."""
        upload = await self.receive(max_bytes=settings().max_file_bytes)
        return await self.work_on(lambda: upload.file, work, footprint, self._holdings)

    async def work_on(
        self,
        file: Callable[[], BinaryIO],
        work: Callable[[Media], Result],
        footprint: Footprint,
        holdings: AsyncExitStack,
    ) -> Result:
        """A small picture takes one turn. A large one waits for memory, kept in `holdings`."""

        def attempt(granted: int) -> Result:
            with _open(file()) as media:
                if (amount := footprint.of(media)) > granted:
                    raise _NeedsMemoryError(amount)
                return work(media)

        try:
            return await self.run(lambda: attempt(self._capacity.small_bytes))
        except _NeedsMemoryError as need:
            amount = need.amount
        await holdings.enter_async_context(self._capacity.memory.lent(amount))
        return await self.run(lambda: attempt(amount))

    async def open(self, file: BinaryIO, footprint: Footprint) -> Media:
        """Open a file for many turns, with its memory set aside until the job ends."""
        media = await self.run(lambda: self._holdings.enter_context(_open(file)))
        await self._holdings.enter_async_context(self._capacity.memory.lent(footprint.of(media)))
        return media


def _open(file: BinaryIO) -> Media:
    return open_media(file, max_pixels=settings().max_pixels, max_bytes=settings().max_file_bytes)


async def admit(request: Request) -> AsyncIterator[Job]:
    async with AsyncExitStack() as holdings:
        job = Job(request, holdings)
        try:
            yield job
        finally:
            await job.settle()


AdmittedJob = Annotated[Job, Depends(admit)]
