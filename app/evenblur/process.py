"""Settings of the whole process, which must be made before the pixel libraries load."""

import ctypes
import os
import sys

_MIB = 1 << 20
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


def configure() -> None:
    # Work is spread over the cores one picture at a time, so a library's own pool would only
    # fight ours.
    for pool in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")
    # ONNX Runtime otherwise reports its use to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    keep_freed_memory(64)


def keep_freed_memory(mebibytes: int) -> None:
    """Reuse each frame's buffers: faulting them in anew costs about 2 ms at 1080p.

    With few arenas, what is kept stays small however many threads there are.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_MMAP_THRESHOLD, 32 * _MIB)
        mallopt(_TRIM_THRESHOLD, mebibytes * _MIB)
        mallopt(_ARENA_MAX, 2)
