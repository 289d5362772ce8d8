"""One accepted request: its place in the queue, its upload, and its turns on the workers."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, closing, suppress
from typing import Annotated, Any, BinaryIO, TypeVar

from fastapi import Depends, Request

from evenblur.api.capacity import MEMORY_WAIT_SECONDS, Capacity, Reservation
from evenblur.api.footprints import BETWEEN_TURNS, Footprint
from evenblur.api.upload import Upload
from evenblur.errors import BadUploadError, BusyError, is_out_of_memory
from evenblur.media.reader import Media, open_media
from evenblur.settings import settings
from evenblur.store.library import Library

Result = TypeVar("Result")
Step = TypeVar("Step")

TURN_SECONDS = 0.02
OUT_OF_MEMORY = "The service is out of memory. Try again shortly."


class _NeedsMemoryError(Exception):
    """The file is a video, or too large for a worker's own share of the memory."""

    def __init__(self, amount: int) -> None:
        self.amount = amount


class Job:
    """All that it reserves goes into `resources`, which closes once the reply has been sent."""

    def __init__(self, request: Request, resources: AsyncExitStack) -> None:
        self.request = request
        self.library: Library = request.app.state.models.library
        self._capacity: Capacity = request.app.state.capacity
        self._resources = resources
        self._turn: asyncio.Future[Any] | None = None
        resources.enter_context(self._capacity.queue.reserve())

    def count_as_long(self) -> None:
        self._resources.enter_context(self._capacity.long_jobs.reserve())

    async def receive(self, *, max_files: int = 1) -> Upload:
        upload = Upload(self._capacity.spool, max_files=max_files)
        self._resources.enter_context(closing(upload))
        await upload.receive(self.request)
        return upload

    async def run(self, work: Callable[[], Result]) -> Result:
        """Take one turn on a worker, behind the turns that were asked for earlier."""

        def turn() -> Result:
            self._capacity.check_open()
            try:
                return work()
            except Exception as error:
                if is_out_of_memory(error):
                    raise BusyError(OUT_OF_MEMORY) from None
                raise

        self._turn = asyncio.get_running_loop().run_in_executor(self._capacity.workers, turn)
        result = await asyncio.shield(self._turn)
        self._turn = None
        return result

    async def finish_turn(self) -> None:
        """Wait out a turn that was left running, since a thread can't be stopped."""
        if self._turn:
            with suppress(Exception):
                await self._turn
            self._turn = None

    async def process(
        self, frame: int, work: Callable[[Media], Result], footprint: Footprint
    ) -> Result:
        """Receive the request's one file, and work on a frame of it."""
        upload = await self.receive()
        return await self.work_on(lambda: upload.file, frame, work, footprint, self._resources)

    async def work_on(
        self,
        file: Callable[[], BinaryIO],
        frame: int,
        work: Callable[[Media], Result],
        footprint: Footprint,
        resources: AsyncExitStack,
    ) -> Result:
        """A small still takes one turn. Any other file waits for memory, kept in `resources`."""

        def at_once() -> Result:
            with _open(file()) as media:
                amount = footprint.of(media)
                if amount > self._capacity.small_bytes or media.is_video or frame:
                    raise _NeedsMemoryError(amount)
                return work(media)

        try:
            return await self.run(at_once)
        except _NeedsMemoryError as need:
            amount = need.amount
        reservation = Reservation(self._capacity, resources, sequence=False)
        await reservation.raise_to(amount)
        media = await self.run(lambda: resources.enter_context(_open(file())))
        _follow_growth(media, footprint.of, reservation, resources)
        steps = resources.enter_context(closing(media.seek(frame)))
        while await self.run(lambda: one_turn(steps)):
            await self.require_client()
        return await self.run(lambda: work(media))

    async def open_sequence(self, file: BinaryIO, footprint: Footprint) -> Media:
        """Open a file for many turns, with its memory set aside until the job ends."""

        def need(media: Media) -> int:
            """The memory to reserve, given that a turn may also use the worker's own share."""
            return max(footprint.of(media) - self._capacity.small_bytes, BETWEEN_TURNS.of(media))

        media = await self.run(lambda: self._resources.enter_context(_open(file)))
        reservation = Reservation(self._capacity, self._resources, sequence=True)
        await reservation.raise_to(need(media))
        _follow_growth(media, need, reservation, self._resources)
        return media

    async def require_client(self) -> None:
        if await self.request.is_disconnected():
            raise BadUploadError("The client left before the reply.")


def one_turn(steps: Iterator[Step]) -> list[Step]:
    """Take as many steps as fit in a turn. The list is empty only if no step is left."""
    deadline = time.monotonic() + TURN_SECONDS
    taken = []
    for step in steps:
        taken.append(step)
        if time.monotonic() > deadline:
            break
    return taken


def _follow_growth(
    media: Media, need: Callable[[Media], int], reservation: Reservation, resources: AsyncExitStack
) -> None:
    """Reserve more whenever the decoder, on its worker, meets a larger frame."""
    loop = asyncio.get_running_loop()

    def grow() -> None:
        raised = asyncio.run_coroutine_threadsafe(reservation.raise_to(need(media)), loop)
        raised.result(MEMORY_WAIT_SECONDS)  # the loop answers at once, unless it is being stopped

    media.on_growth = grow
    # The two refer to each other, which would keep the last frame until the collector runs.
    resources.callback(setattr, media, "on_growth", None)


def _open(file: BinaryIO) -> Media:
    return open_media(file, max_pixels=settings().max_pixels)


async def admit(request: Request) -> AsyncIterator[Job]:
    async with AsyncExitStack() as resources:
        job = Job(request, resources)
        try:
            yield job
        finally:
            await job.finish_turn()


AdmittedJob = Annotated[Job, Depends(admit)]
