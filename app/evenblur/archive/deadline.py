"""Giving up on an item that hangs.

An hour of video may rightly take long, so the limit is on the time without progress.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import ContextVar
from typing import Any, BinaryIO, TypeVar, cast

Result = TypeVar("Result")


class OverdueError(Exception):
    """A task made no progress for too long."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.end = time.monotonic() + seconds
        self.missed = False

    def run(self, task: Callable[[], Result]) -> Result:
        """The task's result. It runs in a thread, since nothing can interrupt a read that hangs.

        An overdue task is left behind, and ends at its next `check` or `renew`.
        """
        future: Future[Result] = Future()

        def work() -> None:
            _current.set(self)
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        while not wait([future], self.end - time.monotonic()).done:
            if time.monotonic() >= self.end:
                self.missed = True
                raise OverdueError
        return future.result()

    def renew(self, pause: float) -> None:
        self.end = time.monotonic() + pause + self._seconds


_current: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def check() -> None:
    """End the calling task if it has been left behind."""
    if (deadline := _current.get()) and deadline.missed:
        raise OverdueError


def renew(pause: float = 0) -> None:
    """Start the calling task's time afresh, after any `pause` that it is about to make."""
    check()
    if deadline := _current.get():
        deadline.renew(pause)


def watched(file: BinaryIO) -> BinaryIO:
    """The same file, each use of which counts as progress."""
    return cast(BinaryIO, _WatchedFile(file))


class _WatchedFile:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def __getattr__(self, name: str) -> Any:
        renew()
        return getattr(self._file, name)
