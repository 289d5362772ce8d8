"""The one way that pixel loops are compiled."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile a loop that releases the GIL and is cached on disk.

    It is serial because Numba's `parallel=True` can abort the process when several threads call
    it. Sums may be reordered so that they vectorize; NaN and infinity keep their meaning.
    """
    return _compile(function, nogil=True)


def brief_kernel(function: Function) -> Function:
    """A kernel of a few microseconds. It keeps the GIL, because handing that over takes longer."""
    return _compile(function, nogil=False)


def _compile(function: Function, *, nogil: bool) -> Function:
    fastmath = {"reassoc", "contract", "nsz"}
    compiled = numba.njit(function, nogil=nogil, error_model="numpy", fastmath=fastmath)
    with suppress(RuntimeError):  # Numba found no folder that it can write to.
        compiled._cache = _KernelCache(function)  # This is what `cache=True` does.
    return cast(Function, compiled)


class _KernelCache(FunctionCache):
    """A cache that only saves time: what it can't read or write is compiled instead."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _CheckedFiles(IndexDataCacheFile):
    """Numba's files, with a checksum, because damaged machine code would abort the process.

    Each also says what it was compiled from. The index is written first, so after a failed write
    it points at whatever had that file's name before.
    """

    def save(self, key: object, data: object) -> None:
        entry = self._dump((self._origin(key), data))
        super().save(key, (zlib.crc32(entry), entry))

    def load(self, key: object) -> Any:
        with suppress(Exception):  # A damaged pickle can raise anything.
            checksum, entry = super().load(key)
            if zlib.crc32(entry) == checksum:
                origin, data = pickle.loads(entry)
                return data if origin == self._origin(key) else None
        return None

    def _origin(self, key: object) -> tuple[object, ...]:
        return self._version, self._source_stamp, key

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}
