"""Keeping the decoders' complaints out of logs: they quote tags, which may identify a patient.

Only what a decoder says while it works for one of our readers is dropped. A program that imports
evenblur still gets the warnings of its own use of these libraries.
"""

import logging
import sys
import traceback
import warnings

MODULES = "PIL|imagecodecs|pydicom|tifffile"
LOGGERS = (
    *("imagecodecs", "pydicom", "tifffile"),
    *("PIL.Image", "PIL.ImageFile", "PIL.PngImagePlugin", "PIL.TiffImagePlugin"),
)


def silence_decoders() -> None:
    """Add the filters, unless they are there already."""
    if all(category is not _ReaderWarning for _, _, category, _, _ in warnings.filters):
        warnings.filterwarnings("ignore", category=_ReaderWarning, module=MODULES)
        for name in LOGGERS:
            logging.getLogger(name).addFilter(_is_from_elsewhere)


def _is_reading() -> bool:
    """Whether one of our readers is among this thread's callers."""
    callers = (
        frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    return any(str(name).startswith("evenblur.media.") and name != __name__ for name in callers)


def _is_from_elsewhere(record: logging.LogRecord) -> bool:
    return not _is_reading()


class _WhileReading(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _is_reading()


class _ReaderWarning(Warning, metaclass=_WhileReading):
    """A category that matches every warning raised under a reader, and no other.

    `warnings.catch_warnings` would be simpler, but it is not safe with threads.
    """
