"""The one way that pixel loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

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
    compiled = numba.njit(function, cache=True, nogil=nogil, error_model="numpy", fastmath=fastmath)
    return cast(Function, compiled)
