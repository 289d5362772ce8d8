"""Every error that a user can cause. A message names the cause and the mend."""

import re

# How OpenCV, ONNX Runtime, the codec libraries and the system say that an allocation failed.
_OUT_OF_MEMORY = re.compile(
    r"(out.of|insufficient|not.enough|cannot allocate|failed to allocate).memory"
    r"|memory allocation fail|bad.alloc|mem_error|failed to map segment",
    re.IGNORECASE,
)


class EvenblurError(Exception):
    """`code` is stable, for programs; `status` is what HTTP answers with."""

    code = "error"
    status = 422


class NoFileError(EvenblurError):
    code, status = "no-file", 400


class BadUploadError(EvenblurError):
    code, status = "bad-upload", 400


class UnauthorizedError(EvenblurError):
    code, status = "unauthorized", 401


class UnknownModelError(EvenblurError):
    code, status = "unknown-model", 404


class NotFoundError(EvenblurError):
    code, status = "not-found", 404


class StalledUploadError(EvenblurError):
    code, status = "stalled-upload", 408


class TooLargeError(EvenblurError):
    code, status = "too-large", 413


class UnsupportedFormatError(EvenblurError):
    code, status = "unsupported-format", 415


class DamagedFileError(EvenblurError):
    code = "damaged-file"


class BadParameterError(EvenblurError):
    code = "bad-parameter"


class TooSmallError(EvenblurError):
    code = "too-small"


class UnavailableError(EvenblurError):
    """A scan's source that doesn't give what is asked of it."""

    code, status = "unavailable", 502


class BusyError(EvenblurError):
    code, status = "busy", 503


class DamagedModelError(EvenblurError):
    """A stored version that fails its checksums, or that this release can't read."""

    code = "damaged-model"


class DataSetError(EvenblurError):
    """A folder that can't be trained or evaluated on."""

    code = "bad-data-set"


class ArchiveError(EvenblurError):
    """A scan's source or database that can't be used."""

    code, status = "archive", 503


def is_out_of_memory(error: BaseException) -> bool:
    """Most native libraries raise an error of their own, which only its text tells from others."""
    if isinstance(error, EvenblurError):
        return False
    return isinstance(error, MemoryError) or bool(_OUT_OF_MEMORY.search(str(error)))
