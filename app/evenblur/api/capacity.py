"""What bounds the service: cores, places in the queue, memory and spool space."""

import asyncio
import math
import os
import sys
import time
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress

from evenblur.errors import BusyError, TooLargeError
from evenblur.settings import MIB, Settings

# Large pictures that wait for memory may add up to this many budgets. That keeps the longest
# wait, and so a shutdown, to seconds.
BACKLOG_BUDGETS = 3
MEMORY_WAIT_SECONDS = 20
# This part of the memory budget is split among the workers for pictures that fit their share, so
# that those never wait behind large ones.
SMALL_PICTURES_SHARE = 1 / 8
# Sequences hold their memory for minutes, so together they get only this part of the rest.
SEQUENCES_SHARE = 1 / 2
NO_MEMORY = "Other large files hold the memory. Try again shortly."


class Quota:
    """A limited amount. A request for more than is left fails at once. For the event loop only."""

    def __init__(self, limit: int, busy_message: str) -> None:
        self.limit = limit
        self.used = 0
        self._busy_message = busy_message

    def take(self, amount: int) -> None:
        if self.used + amount > self.limit:
            raise BusyError(f"{self._busy_message} Try again shortly.")
        self.used += amount

    def release(self, amount: int) -> None:
        self.used -= amount

    @contextmanager
    def reserve(self, amount: int = 1) -> Iterator[None]:
        self.take(amount)
        try:
            yield
        finally:
            self.release(amount)


class MemoryBudget:
    """Memory that is granted in the order of asking, so that the largest picture gets its turn."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.used = 0
        self._backlog = Quota(BACKLOG_BUDGETS * limit, "Too many large pictures are waiting.")
        self._turn = asyncio.Lock()
        self._freed = asyncio.Event()

    def check_fits(self, amount: int) -> None:
        if amount > self.limit:
            raise TooLargeError(
                f"This picture needs about {amount // MIB} MiB of memory, and the budget is "
                f"{self.limit // MIB} MiB. Send a smaller one, or raise EVENBLUR_MEMORY_BYTES."
            )

    @asynccontextmanager
    async def reserve(self, amount: int, *, wait: bool) -> AsyncIterator[None]:
        with self._backlog.reserve(amount):
            if wait:
                await self._await_room(amount)
            elif self.used + amount > self.limit:
                raise BusyError(NO_MEMORY)
            self.used += amount
            try:
                yield
            finally:
                self.used -= amount
                self._freed.set()

    async def _await_room(self, amount: int) -> None:
        try:
            async with asyncio.timeout(MEMORY_WAIT_SECONDS), self._turn:
                while self.used + amount > self.limit:
                    self._freed.clear()
                    await self._freed.wait()
        except TimeoutError as error:
            raise BusyError(NO_MEMORY) from error


def _use_batch_scheduling() -> None:
    """Keep a worker that wakes from preempting the thread whose GIL it would then wait for."""
    if sys.platform == "linux":
        with suppress(OSError):  # a sandbox may refuse
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


class Capacity:
    def __init__(self, settings: Settings) -> None:
        self.workers = ThreadPoolExecutor(settings.workers, "pixels", _use_batch_scheduling)
        self.queue = Quota(settings.workers + settings.queue_size, "The queue is full.")
        # Videos and batches always leave half of the places to single pictures.
        self.long_jobs = Quota(
            min(settings.max_long_jobs, max(self.queue.limit // 2, 1)),
            "Too many videos and batches are running.",
        )
        set_aside = int(settings.memory_bytes * SMALL_PICTURES_SHARE)
        self.small_bytes = set_aside // settings.workers
        self.memory = MemoryBudget(settings.memory_bytes - set_aside)
        self.sequence_memory = MemoryBudget(int(self.memory.limit * SEQUENCES_SHARE))
        self.spool = Quota(settings.spool_bytes, "The upload spool is full.")
        self._closing_time = math.inf

    def close_in(self, seconds: float) -> None:
        """Let accepted work go on for this long."""
        self._closing_time = time.monotonic() + seconds

    def check_open(self) -> None:
        if time.monotonic() > self._closing_time:
            raise BusyError("The service is shutting down. Send the request again.")


class Reservation:
    """The memory of one open file, which goes back when `resources` closes."""

    def __init__(self, capacity: Capacity, resources: AsyncExitStack, *, sequence: bool) -> None:
        self.amount = 0
        self._memory = capacity.memory
        self._budgets = [capacity.sequence_memory, self._memory] if sequence else [self._memory]
        self._resources = resources

    async def raise_to(self, amount: int) -> None:
        """Only the first reservation waits, since two jobs that waited for more could deadlock."""
        self._memory.check_fits(amount)
        for budget in self._budgets:
            # A sequence that needs more than all sequences' share takes it whole, and runs alone.
            more = min(amount, budget.limit) - min(self.amount, budget.limit)
            await self._resources.enter_async_context(budget.reserve(more, wait=not self.amount))
        self.amount = amount
