"""Where chunks of a scan run: in local processes, or on a Dask cluster."""

import gc
import logging
import multiprocessing
import secrets
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import Any, Protocol

from evenblur.errors import ArchiveError, EvenblurError
from evenblur.parallel import serve_parent
from evenblur.process import configure
from evenblur.progress import say
from evenblur.settings import settings

CHUNKS_A_WORKER = 2  # in flight: one running, and one ready to follow it
CONNECT_SECONDS = 10
LOOK_SECONDS = 5  # between looks at a cluster that gives no results


class WorkerLostError(Exception):
    """The process that ran a task died."""


class Executor(Protocol):
    def capacity(self) -> int:
        """The number of tasks to keep in flight."""

    def submit(self, task: Callable[[], Any]) -> Any:
        """Start a task, and return its future."""

    def finished(self, running: Collection[Any]) -> Collection[Any]:
        """Wait for at least one of the futures, and return those that are done."""

    def result(self, future: Any) -> Any:
        """Wait for a task's result. Raises its error, or `WorkerLostError`."""

    def close(self) -> None:
        """Abandon what is still running."""


def executor_for(workers: int | None, scheduler: str | None) -> Executor:
    if scheduler:
        return DaskExecutor(scheduler, workers)
    return LocalExecutor(workers or settings().workers)


class LocalExecutor:
    """Processes rather than threads, so that a decoder that crashes takes only its worker down."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        # A fork spares each worker a second of imports. It is safe on Linux before there are
        # threads or an open database, so the first workers start now.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        gc.freeze()  # or the collector would copy every page that they share
        self._start("fork" if can_fork else "spawn")
        self.submit(int)

    def capacity(self) -> int:
        return CHUNKS_A_WORKER * self._workers

    def submit(self, task: Callable[[], Any]) -> futures.Future[Any]:
        try:
            return self._pool.submit(task)
        except BrokenProcessPool:
            self._pool.shutdown()
            self._start("spawn")
            return self._pool.submit(task)

    def finished(self, running: Collection[Any]) -> Collection[Any]:
        return futures.wait(running, return_when=futures.FIRST_COMPLETED).done

    def result(self, future: Any) -> Any:
        try:
            return future.result()
        except BrokenProcessPool:
            raise WorkerLostError from None

    def close(self) -> None:
        for worker in multiprocessing.active_children():
            if isinstance(worker, self._context.Process):  # and not another library's
                worker.kill()
        self._pool.shutdown()

    def _start(self, method: str) -> None:
        self._context: Any = multiprocessing.get_context(method)
        self._pool = futures.ProcessPoolExecutor(self._workers, self._context, serve_parent)


def _run_configured(task: Callable[[], Any]) -> Any:
    """We don't start a Dask worker, so its process is set up along with each task."""
    configure()
    return task()


class DaskExecutor:
    """`workers` limits the tasks in flight; by default the limit follows the cluster's size."""

    def __init__(self, address: str, workers: int | None) -> None:
        import distributed

        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._address, self._workers = address, workers
        self._dask = distributed
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=True)
        except (OSError, ValueError) as error:
            raise ArchiveError(f"There is no Dask scheduler at {address}.") from error

    def capacity(self) -> int:
        with self._connected():
            return self._workers or CHUNKS_A_WORKER * max(sum(self._client.nthreads().values()), 1)

    def submit(self, task: Callable[[], Any]) -> Any:
        with self._connected():
            return self._client.submit(
                _run_configured, task, key=f"evenblur-{secrets.token_hex(16)}"
            )

    def finished(self, running: Collection[Any]) -> Collection[Any]:
        with self._connected():
            said = False
            while True:
                with suppress(TimeoutError):
                    return self._dask.wait(list(running), LOOK_SECONDS, "FIRST_COMPLETED").done
                if not said and (said := not self._client.nthreads()):
                    say(f"The cluster at {self._address} has no workers. Waiting for some.")

    def result(self, future: Any) -> Any:
        with self._connected():
            try:
                return future.result()
            except self._dask.KilledWorker:  # Dask has tried it on several workers
                raise WorkerLostError from None

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except (EvenblurError, WorkerLostError):
            raise
        except Exception as error:
            if self._client.status == "running" and not isinstance(
                error, OSError | futures.CancelledError
            ):
                fault = f"failed with {type(error).__name__}. Install this evenblur on all of it"
            else:
                fault = "has gone. Run the scan again to go on"
            raise ArchiveError(f"The Dask cluster at {self._address} {fault}.") from error
