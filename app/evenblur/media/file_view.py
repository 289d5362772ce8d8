"""Parts of a file, read as one file."""

import io
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, BinaryIO, cast

Extent = tuple[int, int]  # start and size, in bytes


def file_view(file: BinaryIO, extents: Sequence[Extent]) -> BinaryIO:
    """A view with its own position, so that several can share a file. It has no name or path."""
    return cast(BinaryIO, _FileView(file, extents))


class _FileView(io.RawIOBase):
    def __init__(self, file: BinaryIO, extents: Sequence[Extent]) -> None:
        self._file = file
        self._extents = extents
        self._ends = list(accumulate(size for _, size in extents))
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        """Never raises: FFmpeg seeks wherever a damaged index points."""
        self._position = max((0, self._position, self._ends[-1])[whence] + offset, 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        target = memoryview(buffer).cast("B")
        data = self.read(len(target))
        target[: len(data)] = data
        return len(data)

    def read(self, size: int = -1) -> bytes:
        parts = []
        wanted = self._ends[-1] if size < 0 else size
        while wanted and self._position < self._ends[-1]:
            number = bisect_right(self._ends, self._position)
            left = self._ends[number] - self._position
            self._file.seek(sum(self._extents[number]) - left)
            if not (part := self._file.read(min(wanted, left))):
                break
            parts.append(part)
            wanted -= len(part)
            self._position += len(part)
        return b"".join(parts)
