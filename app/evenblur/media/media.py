"""An opened file of any format: its size from the headers, and its frames on demand."""

import errno
import os
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import BinaryIO, Self

import numpy as np

from evenblur.errors import (
    BadParameterError,
    DamagedFileError,
    EvenblurError,
    TooLargeError,
    UnsupportedFormatError,
    is_out_of_memory,
)
from evenblur.media.frame import Frame
from evenblur.media.quiet import silence_decoders

COMPRESSION_OVERHEAD = 16 << 20  # bytes of headers, padding and tiles beyond the edge
DECODING_BYTES_PER_PIXEL = 24  # the most that a decoder allocates at once, as for JPEG 2000

Timed = tuple[int, float | None, Frame]


@dataclass(frozen=True)
class DicomFacts:
    """The elements that identify a DICOM instance without naming a patient."""

    sop_class_uid: str | None
    sop_instance_uid: str | None
    series_uid: str | None
    study_uid: str | None
    device_model: str | None


class Media:
    """A reader of one format. Use it from one thread at a time; its frames outlive it.

    A subclass reads the headers in `__init__`, passes the size to `_declare`, and has `_decode`.
    """

    format: str
    width: int
    """With `height`, the size of the largest frame so far known, before it is turned upright."""
    height: int
    bytes_per_pixel: int
    """Of one decoded frame, alpha included."""
    decoder_bytes_per_pixel = 0.0
    """What the decoder keeps from one frame to the next: reference frames, or a canvas."""
    on_growth: Callable[[], None] | None = None
    """Called when a frame proves to need more memory than the headers said. It may raise."""
    is_video = False
    dicom: DicomFacts | None = None
    _count = 1

    def __init__(self, file: BinaryIO, max_pixels: int) -> None:
        self._file = file
        self._max_pixels = max_pixels
        self._file_size = file.seek(0, os.SEEK_END)
        file.seek(0)

    @property
    def count(self) -> int:
        """The number of frames."""
        return self._count

    @property
    def is_sequence(self) -> bool:
        """Whether it is a video or has several frames. A video is not counted to tell."""
        return self.is_video or self.count > 1

    def frame(self, index: int = 0, *, colour: bool = False) -> Frame:
        """Decode a frame's luma, and leave its colour until it is asked for.

        For work that needs both, `colour` saves a JPEG's second decoding. Luma then comes from
        the colours, and differs from the stored luma only where they clip.
        """
        for _ in self.seek(index):
            pass
        with self._decoding():
            frame = self._decode(index)
            if colour:
                return Frame(frame.pixels, alpha=frame.alpha, depth=frame.depth)
            _ = frame.luma  # so that damage is found here
            return frame

    def seek(self, index: int) -> Generator[None, None, None]:
        """Do, in short steps, the reading and decoding that must come before `frame(index)`.

        `frame` does it too, so this is only for a caller that wants to pause or stop on the way.
        """
        with self._decoding():
            yield from self._count_frames()
            if not 0 <= index < self.count:
                raise BadParameterError(
                    f"There is no frame {index}: this file's frames are 0 to {self.count - 1}."
                )
            yield from self._advance(index)

    def frames(self, every: int = 1) -> Iterator[Timed]:
        """Each `every`-th frame with its index and, where the file has one, its time in seconds."""
        for index in range(0, self.count, every):
            with self._decoding():
                time = self._time(index)
            yield index, time, self.frame(index)

    def close(self) -> None:
        """Free the decoder. The file stays open."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _count_frames(self) -> Iterator[None]:
        """The steps after which `count` is known, where the headers don't give it."""
        return iter(())

    def _advance(self, index: int) -> Iterator[None]:
        """The steps that bring the decoder to a frame that depends on earlier ones."""
        return iter(())

    def _time(self, index: int) -> float | None:
        """A frame's seconds from the first, or None for a mere page."""
        return None

    def _decode(self, index: int) -> Frame:
        raise NotImplementedError

    def _decoding(self) -> AbstractContextManager[None]:
        return decoding(self.format, self.width * self.height)

    def _declare(self, width: int, height: int, bytes_per_pixel: int) -> None:
        self._check_size(width, height)
        self.width, self.height, self.bytes_per_pixel = width, height, bytes_per_pixel

    def _grow(self, width: int, height: int, bytes_per_pixel: int, decoder_bytes: float) -> None:
        """Take note of a frame that may be larger or deeper than those before it."""
        before = (self.width, self.height, self.bytes_per_pixel, self.decoder_bytes_per_pixel)
        if width * height > self.width * self.height:
            self._declare(width, height, self.bytes_per_pixel)
        self.bytes_per_pixel = max(self.bytes_per_pixel, bytes_per_pixel)
        self.decoder_bytes_per_pixel = max(self.decoder_bytes_per_pixel, decoder_bytes)
        after = (self.width, self.height, self.bytes_per_pixel, self.decoder_bytes_per_pixel)
        if self.on_growth and after != before:
            self.on_growth()

    def _check_size(self, width: int, height: int) -> None:
        if width < 1 or height < 1:
            raise damaged(self.format, "declares no size")
        if width * height > self._max_pixels:
            raise too_large(self._max_pixels, f"{width}×{height} pixels")

    def _check_compressed_size(self, size: int) -> None:
        """Before a frame's bytes are read from a file that may be far larger than memory."""
        if size > 2 * self.width * self.height * self.bytes_per_pixel + COMPRESSION_OVERHEAD:
            raise damaged(self.format, "contradicts its own size")

    def _read(self, start: int = 0, size: int | None = None) -> bytes:
        """Exactly `size` bytes, or all the rest."""
        if start + (size or 0) > self._file_size:
            raise cut_short(self.format)
        self._file.seek(start)
        return self._file.read() if size is None else self._file.read(size)


@contextmanager
def decoding(format: str, pixels: int = 0) -> Iterator[None]:
    """Turn whatever a decoder raises into our error, without its text, which may quote the file.

    A lack of memory is a `MemoryError`. `pixels` is the size of the picture, where it is known.
    """
    silence_decoders()
    try:
        yield
    except Exception as error:
        if is_out_of_memory(error):
            raise MemoryError(f"There is not enough memory to decode this {format} file.") from None
        ours = isinstance(error, EvenblurError)
        if _is_disk_fault(error) or (ours and not isinstance(error, DamagedFileError)):
            raise
        # Several decoders report a failed allocation as bad data. So the file is blamed only if
        # the memory to decode it can be had; if not, this raises. It touches no page.
        np.empty(pixels * DECODING_BYTES_PER_PIXEL, np.uint8)
        if ours:
            raise
        raise damaged(format) from None


def _is_disk_fault(error: Exception) -> bool:
    """Whether the disk failed, not the file. An invalid argument comes from a damaged offset."""
    from_system = isinstance(error, OSError) and type(error).__module__ == "builtins"
    return from_system and getattr(error, "errno", None) not in (
        None,
        errno.EINVAL,
        errno.EOVERFLOW,
    )


def damaged(format: str, fault: str = "is damaged or cut short") -> DamagedFileError:
    return DamagedFileError(f"This {format} file {fault}. Copy or export it again.")


def cut_short(format: str) -> DamagedFileError:
    return damaged(format, "is cut short")


def unsupported(encoding: str) -> UnsupportedFormatError:
    return UnsupportedFormatError(
        f"evenblur doesn't read {encoding}. Convert it to PNG, TIFF or JPEG, or a video to MP4."
    )


def too_large(max_pixels: int, size: str) -> TooLargeError:
    return TooLargeError(
        f"The picture is {size}; the limit is {max_pixels:,} pixels a frame. "
        "Scale it down, or raise EVENBLUR_MAX_PIXELS."
    )
