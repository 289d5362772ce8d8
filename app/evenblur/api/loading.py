"""Loading the models at the start, and again on SIGHUP."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evenblur.api.logs import logger
from evenblur.errors import EvenblurError
from evenblur.media.reader import load_readers
from evenblur.operations.warm import warm_all, warm_descriptors
from evenblur.settings import settings
from evenblur.store.library import Library


def warm_library() -> Library:
    """Load and run every version. A bad one is left out, unless it is active: that is an error."""
    library = Library()
    for entry, version, fault in list(warm_all(library)):
        if fault and version == entry.active:
            raise fault
        if fault:
            logger.warning("left out: %s", fault)
            library.withdraw(entry.kind, entry.name, version)
    # A setting that names an unknown model is an error too.
    library.sigma(settings().score_model)
    library.texture(settings().texture_model)
    warm_descriptors(library)
    load_readers()
    return library


class ServedModels:
    """A request takes `library` once, as it is admitted, so a reload never changes it midway."""

    def __init__(self) -> None:
        self._reload_asked = asyncio.Event()
        if _can_catch_sighup():  # Uncaught, a signal during this first load would end the process.
            signal.signal(signal.SIGHUP, lambda *_: self._reload_asked.set())
        logger.info("loading models; the first start also compiles, which can take a minute")
        self.library = warm_library()

    @asynccontextmanager
    async def reloading_on_sighup(self) -> AsyncIterator[None]:
        if _can_catch_sighup():
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self._reload_asked.set)
        task = asyncio.create_task(self._reload_when_asked())
        try:
            yield
        finally:
            task.cancel()

    async def _reload_when_asked(self) -> None:
        """One reload runs at a time. Signals that come during it cause one more."""
        while await self._reload_asked.wait():
            self._reload_asked.clear()
            try:
                self.library = await asyncio.to_thread(warm_library)
            except (EvenblurError, OSError) as error:
                logger.error("kept the old models: %s", error)
            except Exception:
                logger.exception("kept the old models")
            else:
                logger.info("reloaded the models")


def _can_catch_sighup() -> bool:
    """Windows has no such signal, and only the main thread can set a handler."""
    return hasattr(signal, "SIGHUP") and threading.current_thread() is threading.main_thread()
