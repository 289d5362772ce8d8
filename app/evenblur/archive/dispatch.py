"""Spreading items over an executor in chunks, with a bound on the work in flight."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from evenblur.archive.executors import Executor, WorkerLostError
from evenblur.archive.item import Item
from evenblur.errors import ArchiveError
from evenblur.settings import MIB

Result = TypeVar("Result")
Work = Callable[[list[Item]], list[Result]]

# A chunk is a fraction of a second's work, or one video.
CHUNK_ITEMS = 64
CHUNK_BYTES = 8 * MIB
TRIES_ALONE = 2  # before an item is blamed for a worker's death


def dispatch(
    executor: Executor, work: Work[Result], items: Iterable[Item]
) -> Iterator[list[tuple[Item, Result | None]]]:
    """Each chunk's items with their results, as they come. None is for one that kills its worker.

    After a death, the items that were in flight run one at a time, so that only the cause is lost.
    """
    chunks = _chunks(items)
    running: dict[Any, list[Item]] = {}
    suspects: list[Item] = []
    while True:
        capacity = 0 if suspects else executor.capacity()
        while len(running) < capacity and (chunk := next(chunks, None)):
            running[executor.submit(partial(work, chunk))] = chunk
        if running:
            for future in executor.finished(running):
                chunk = running.pop(future)
                try:
                    yield list(zip(chunk, executor.result(future), strict=True))
                except WorkerLostError:
                    suspects += chunk
        elif suspects:
            item = suspects.pop()
            yield [(item, _alone(executor, work, item))]
        else:
            return


def _chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    """The first chunks are small, so that a short scan also reaches every worker."""
    chunk: list[Item] = []
    size = made = 0
    for item in items:
        chunk.append(item)
        size += item.size
        if len(chunk) >= min(made + 1, CHUNK_ITEMS) or size >= CHUNK_BYTES:
            yield chunk
            chunk, size, made = [], 0, made + 1
    if chunk:
        yield chunk


def _alone(executor: Executor, work: Work[Result], item: Item) -> Result | None:
    for _ in range(TRIES_ALONE):
        try:
            return executor.result(executor.submit(partial(work, [item])))[0]
        except WorkerLostError:
            pass
    try:
        executor.result(executor.submit(partial(work, [])))
    except WorkerLostError:
        raise ArchiveError(
            "Workers die even with nothing to score. Check their memory and their install."
        ) from None
    return None
