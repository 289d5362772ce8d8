"""Settings of the whole process, for the processes that are ours: commands, services, workers.

The Python API runs in its caller's process, and never calls `configure`.
"""

import ctypes
import os
import sys

_MIB = 1 << 20
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


def configure() -> None:
    """Call this before the pixel libraries load, since they read their variables then."""
    # Work is spread over the cores one picture at a time, so a library's own pool would only
    # fight ours.
    for pool in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")
    disable_telemetry()
    keep_freed_memory(64)


def disable_telemetry() -> None:
    """ONNX Runtime reports its use to Microsoft, unless this is set before it is imported."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def keep_freed_memory(mebibytes: int) -> None:
    """Reuse each frame's buffers: faulting them in anew costs about 2 ms at 1080p.

    With few arenas, what is kept stays small however many threads there are.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_MMAP_THRESHOLD, 32 * _MIB)
        mallopt(_TRIM_THRESHOLD, mebibytes * _MIB)
        mallopt(_ARENA_MAX, 2)
